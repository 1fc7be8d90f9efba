import { finish, say, sendData } from "../support/scripted-model.mjs";

/** A script step whose answer the test writes, a piece at a time. */
export function slowAnswer() {
  const item = say("");
  let begin;
  const begun = new Promise((resolve) => {
    begin = resolve;
  });
  return {
    step(_request, response) {
      sendData(response, {
        type: "response.output_item.added",
        output_index: 0,
        item: { ...item, content: [] },
      });
      begin(response);
    },
    async write(delta) {
      item.content[0].text += delta;
      sendData(await begun, {
        type: "response.output_text.delta",
        output_index: 0,
        item_id: item.id,
        content_index: 0,
        delta,
      });
    },
    async end() {
      sendData(await begun, { type: "response.output_item.done", output_index: 0, item });
      finish(await begun);
    },
  };
}
