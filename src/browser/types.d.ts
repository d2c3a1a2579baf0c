// The page-side scripts look at a node's tag, and then use what only that tag has.
interface Node {
  [member: string]: any;
}

/** Options, or JSON from the other side of the wire. */
type Fields = Record<string, any>;
