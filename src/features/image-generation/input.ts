import * as v from "valibot";
import { optional } from "../../tools/function-tool.ts";

const MOST_REFERENCES = 5;

export const Input = v.object({
  prompt: v.pipe(v.string(), v.nonEmpty()),
  referenced_image_paths: optional(
    v.pipe(v.array(v.string()), v.maxLength(MOST_REFERENCES)),
    "Image files to edit or to draw from.",
  ),
  num_last_images_to_include: optional(
    v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MOST_REFERENCES)),
    "In place of paths: use this many of the conversation's latest images.",
  ),
});
export type Input = v.InferOutput<typeof Input>;
