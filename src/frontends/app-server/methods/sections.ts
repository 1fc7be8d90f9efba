import * as v from "valibot";
import { AppearanceSchema, Sections } from "../../../store/details/sections.ts";
import { type Methods, maybeText, method, Paged, shortText } from "./method.ts";
import { pageOf } from "./paging.ts";
import { storedSummary } from "./thread-summary.ts";

const Look = v.object({
  name: v.pipe(v.string(), v.trim(), shortText),
  appearance: v.nullish(AppearanceSchema),
});
const AboutSection = v.object({ sectionId: v.string() });
const Move = v.object({ threadId: v.string(), sectionId: v.nullable(v.string()), beforeThreadId: maybeText });

export const SECTION_METHODS: Methods = {
  "threadSection/list": method(Paged, (params, { homes }) => {
    const { data, nextCursor } = pageOf(new Sections(homes.tiro).list(), ({ id }) => id, params);
    return { data, nextCursor };
  }),

  "threadSection/create": method(Look, ({ name, appearance = null }, { homes }) => ({
    section: new Sections(homes.tiro).create({ name, appearance }),
  })),

  "threadSection/update": method(
    v.object({ ...AboutSection.entries, ...Look.entries }),
    ({ sectionId, name, appearance }, { homes }) => ({
      section: new Sections(homes.tiro).update(sectionId, name, appearance),
    }),
  ),

  "threadSection/delete": method(AboutSection, ({ sectionId }, { homes }) => {
    new Sections(homes.tiro).delete(sectionId);
    return {};
  }),

  "thread/section/move": method(Move, ({ threadId, sectionId, beforeThreadId }, call) =>
    call.threads.inOrder(threadId, async () => {
      const { id } = await storedSummary(threadId, call);
      const sections = new Sections(call.homes.tiro);
      if (sectionId === null) sections.takeOut(id);
      else sections.move(id, sectionId, beforeThreadId ?? undefined);
      call.reply({});
      call.broadcast("thread/section/changed", { threadId: id, sectionId });
    }),
  ),
};
