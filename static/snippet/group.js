// The experiments of a group own slices of one draw, so no visitor enters two of them.

isOutsideGroup = ({ group }) => {
  if (!group) return false;
  const [name, start, end] = group;
  const draw = fraction(name, "group", visitor());
  return draw < start || draw >= end;
};
