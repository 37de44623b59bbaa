// HTML and move changes take nodes away from where a framework believes them to be.

const homes = new WeakMap();

// React throws, and unmounts the whole app, if a child that it removes or inserts before has gone.
const forgiveMissingChildren = (parent) => {
  parent.removeChild = (node) => {
    node.remove();
    homes.get(node)?.remove();
    return node;
  };
  parent.insertBefore = (node, next) => {
    if (next?.parentNode) (homes.get(next) || next).before(node);
    else parent.append(node);
    return node;
  };
};
