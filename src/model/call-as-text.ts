// Some servers fail to parse a model's tool call, and pass it on as text or reasoning.
import { Fault } from "./fault.ts";

const ENDS_WITH_CALL = /<\/(tool_call|function|function_calls|invoke|\w+:tool_call)>$/;

/** What a finished reply held. */
interface Said {
  readonly text: string;
  readonly reasoning: string;
  readonly hasCalls: boolean;
}

/** The fault of a reply that neither answers nor calls a tool, though the model meant to. Asking again may help. */
export function misplacedReply(said: Said, offeredTools: boolean): Fault | undefined {
  if (said.hasCalls) return undefined;
  const text = said.text.trim();
  const reasoning = said.reasoning.trim();
  if (offeredTools && ENDS_WITH_CALL.test(text || reasoning)) {
    const advice = "Turn on tool calling for this model in the server's settings.";
    return new Fault({ kind: "disconnected" }, { what: "got a tool call written as plain text", advice });
  }
  if (text !== "" || reasoning === "") return undefined;
  const advice = "Check the server's reasoning parser and chat template for this model.";
  return new Fault({ kind: "disconnected" }, { what: "got reasoning but no answer", advice });
}
