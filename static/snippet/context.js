// The twin of context_of in experiments/delivery/targeting.py.

contextOf = ({ contextBy }, known) => {
  const values = {
    hour: ["00-06", "06-12", "12-18", "18-24"][Math.floor(Date.now() / 216e5) % 4],
    ...known,
  };
  return contextBy?.map((name) => [...asText(values[name])].slice(0, 40).join("")).join("|");
};
