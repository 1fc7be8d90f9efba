// Reads a Mermaid flowchart that has only nodes and arrows.

export interface Arrow {
  readonly from: string;
  readonly to: string;
  readonly label: string;
  readonly hasHead: boolean;
}

export interface Flowchart {
  /** The text of each node, by its id. */
  readonly nodes: ReadonlyMap<string, string>;
  readonly arrows: readonly Arrow[];
}

const HEADER = /^(graph|flowchart)( +(T[BD]|BT|LR|RL))?$/;
const ONLY_LOOKS = /^(%%|(style|classDef|class|linkStyle) )/;
const NODE = /^(\w+)(?:[[({]{1,2}(?:"([^"]*)"|([^[\](){}"]*))[\])}]{1,2})? */;
const LINK = /^(?:--+>|-\.+->|==+>|---+(?![ox])|-- ([^>|]+?) --+>) *(?:\|"?([^|"]*)"?\| *)?/;

/** Undefined for another kind of diagram, or one with a part that would be lost. */
export function parseFlowchart(source: readonly string[]): Flowchart | undefined {
  const statements = source.map((line) => line.trim().replace(/;$/, ""));
  const [header = "", ...rest] = statements.filter((line) => line !== "" && !ONLY_LOOKS.test(line));
  const chart = { nodes: new Map<string, string>(), arrows: [] };
  const isRead = HEADER.test(header) && rest.every((line) => readChain(line, chart));
  return isRead && chart.nodes.size > 0 ? chart : undefined;
}

/** Such as `A[Start] --> B -->|yes| C`. */
function readChain(line: string, chart: { nodes: Map<string, string>; arrows: Arrow[] }): boolean {
  let pending: Omit<Arrow, "to"> | undefined;
  for (let rest = line; ; ) {
    const [node, id = "", quoted, bare] = NODE.exec(rest) ?? [];
    if (!node) return false;
    chart.nodes.set(id, plainText(quoted ?? bare ?? chart.nodes.get(id) ?? id));
    if (pending) chart.arrows.push({ ...pending, to: id });
    rest = rest.slice(node.length);
    const [link, inside, after] = LINK.exec(rest) ?? [];
    if (!link) return rest === "";
    pending = { from: id, label: plainText(inside ?? after ?? ""), hasHead: !/^-+ *(\||$)/.test(link) };
    rest = rest.slice(link.length);
  }
}

function plainText(text: string): string {
  return text.replace(/<br *\/?>/g, " ").trim();
}
