import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname } from "node:path";
import { PhotonImage } from "@silvia-odwyer/photon-node";
import fc from "fast-check";
import { expect } from "vitest";
import { readImageHeader } from "../../src/context/images/image-header.ts";
import { flattenOnWhite, turnUpright } from "../../src/context/images/pixels.ts";
import { ownCode } from "../../src/environment/local/installation.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";

const GIF = Buffer.from("47494638396103000200800000000000ffffff2c00000000030002000002028c5f003b", "hex");
const view = (path) => call("view_image", { path });
const imageDecisions = (w) => w.decisions().filter(({ kind }) => kind === "image");
const resultsOf = (run) => run.last.body.input.flatMap((item) => (item.output ? [item.output] : []));
const decode = (url) => PhotonImage.new_from_base64(url.split(",")[1]);
const sizeOf = (image) => [image.get_width(), image.get_height()];

/** White on the left, and black on the right. */
function picture(width, height) {
  const isLit = (index) => index % 4 === 3 || (index >> 2) % width < width / 2;
  const rgba = new Uint8Array(width * height * 4).map((_, index) => (isLit(index) ? 255 : 0));
  return new PhotonImage(rgba, width, height);
}
const png = (width, height) => Buffer.from(picture(width, height).get_bytes());

function jpeg(width, height, exif = "") {
  const bytes = Buffer.from(picture(width, height).get_bytes_jpeg(90));
  return Buffer.concat([bytes.subarray(0, 2), Buffer.from(exif, "hex"), bytes.subarray(2)]);
}
const TURNED_RIGHT = {
  bigEndian: "ffe10022457869660000" + "4d4d002a00000008" + "0001" + "011200030000000100060000" + "00000000",
  littleEndian:
    "ffe10022457869660000" + "49492a0008000000" + "0100" + "120103000100000006000000" + "00000000",
};

const webp = (chunk) => Buffer.from(`524946460000000057454250${chunk}`, "hex");
const SAMPLES = [
  ["png", png(3, 2)],
  ["jpeg", jpeg(3, 2, TURNED_RIGHT.littleEndian)],
  ["gif", GIF],
  ["webp", Buffer.from(picture(3, 2).get_bytes_webp())],
  ["webp", webp("56503820000000003001009d012a03000200")],
  ["webp", webp("565038580a00000000000000020000010000")],
];

test("each format's header gives its size", () => {
  for (const [format, bytes] of SAMPLES) {
    expect(readImageHeader(bytes)).toMatchObject({ format, size: { width: 3, height: 2 } });
  }
  expect(Object.values(TURNED_RIGHT).map((exif) => readImageHeader(jpeg(3, 2, exif)).orientation)).toEqual([
    6, 6,
  ]);
});

test("a header that is damaged or cut short still gives its format", () => {
  const damage = fc.array(
    fc.tuple(fc.integer({ min: 12, max: 80 }), fc.constantFrom(0, 1, 0xc0, 0xe1, 0xff)),
  );
  const length = fc.integer({ min: 12, max: 200 });
  const property = fc.property(
    fc.constantFrom(...SAMPLES),
    damage,
    length,
    ([format, whole], changes, end) => {
      const bytes = Buffer.from(whole.subarray(0, end));
      for (const [at, value] of changes) bytes[at] = value;
      expect(readImageHeader(bytes).format).toBe(format);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

test("each EXIF orientation is undone", () => {
  // The rows `abc` and `def`, as a camera stores them in the orientations from 1 to 8.
  const stored = ["abc def", "cba fed", "fed cba", "def abc", "ad be cf", "cf be ad", "fc eb da", "da eb fc"];
  const pixels = (text) => {
    const rows = text.split(" ");
    const rgba = new TextEncoder().encode(rows.join("").replace(/./g, "$&$&$&$&"));
    return { width: rows[0].length, height: rows.length, rgba };
  };
  for (const [index, text] of stored.entries())
    expect(turnUpright(pixels(text), index + 1)).toEqual(pixels("abc def"));
});

test("what was transparent is white in a JPEG", () => {
  expect([...flattenOnWhite(Uint8Array.of(0, 0, 0, 0, 1, 2, 3, 255))]).toEqual([
    255, 255, 255, 255, 1, 2, 3, 255,
  ]);
});

test("an image within the limits is sent byte for byte, under its real type", async ({ w }) => {
  const bytes = png(2000, 2);
  const run = await w.turn([view(w.write("misnamed.jpg", bytes))]);
  const image_url = `data:image/png;base64,${bytes.toString("base64")}`;
  expect(resultsOf(run)).toEqual([[{ type: "input_image", image_url, detail: "high" }]]);
  expect(imageDecisions(w)).toEqual([]);
});

test("one that is too wide or too heavy is made to fit, upright, and that is recorded", async ({ w }) => {
  const noise = createHash("shake256", { outputLength: 1000 * 1000 * 4 }).digest();
  const run = await w.turn([
    [
      view(w.write("wide.png", png(4000, 20))),
      view(w.write("turned.jpg", jpeg(4000, 20, TURNED_RIGHT.bigEndian))),
      view(w.write("heavy.png", new PhotonImage(noise, 1000, 1000).get_bytes())),
    ],
  ]);
  const urls = resultsOf(run).map(([image]) => image.image_url);
  expect(urls.map((url) => [url.split(";")[0], ...sizeOf(decode(url))])).toEqual([
    ["data:image/png", 2000, 10],
    ["data:image/jpeg", 10, 2000],
    ["data:image/jpeg", 1000, 1000],
  ]);
  expect(urls[2].length).toBeLessThan(5_000_000);
  const upright = decode(urls[1]).get_raw_pixels();
  expect([upright[0] > 200, upright.at(-4) < 50]).toEqual([true, true]);
  expect(run.last.outputs[1]).toContain("resized from 20x4000 to 10x2000");
  expect(imageDecisions(w).map(({ outcome }) => outcome)).toEqual(["resized", "resized", "resized"]);
});

sandboxTest("the model is told why it cannot see an image", async ({ w }) => {
  const bomb = png(3, 2).fill(0x7f, 18, 20).fill(0x7f, 22, 24);
  const cases = [
    ["absent.png", /^unable to locate image at `\/.*absent\.png`: /],
    [".", /^image path `.*` is not a file$/],
    [w.write("~/.codex/auth.json", "{}"), /the sandbox hides it/],
    [w.write("text.png", "text"), /^unable to process image: it is not a PNG/],
    [w.write("bomb.png", bomb), /at 32639x32639 it is over 64 megapixels/],
    [w.write("short.png", png(3, 2).subarray(0, 40)), /cut short/],
    [w.write("damaged.png", png(4000, 2).fill(0, 40, 60)), /cannot be decoded/],
  ];
  const run = await w.turn([cases.map(([path]) => view(path))]);
  expect(run.last.outputs).toEqual(cases.map(([, pattern]) => expect.stringMatching(pattern)));
  expect(imageDecisions(w).map(({ outcome }) => outcome)).toEqual(Array(4).fill("omitted"));
  expect(run.stderr).not.toMatch(/panic|wasm/);
});

test("the user's images are prepared alike, with a warning for one that is left out", async ({ w }) => {
  w.write("wide.png", png(4000, 20));
  w.write("short.png", png(3, 2).subarray(0, 40));
  const run = await w.turn([say("ok")], { args: ["--image=wide.png,short.png"] });

  const images = run.last.body.input.at(-1).content.filter(({ type }) => type === "input_image");
  expect(images.map(({ image_url }) => sizeOf(decode(image_url)))).toEqual([[2000, 10]]);
  expect(run.last.said("user")).toContain("[The image was left out: the file is cut short.]\n</image>");
  expect(run.stdout + run.stderr).toMatch(/will not see .*short\.png: the file is cut short/);
  expect(imageDecisions(w).map(({ outcome }) => outcome)).toEqual(["resized", "omitted"]);
});

test("a model that takes no images gets a note and no tool, and the user a warning", async ({ w }) => {
  const run = await w.turn([say("ok")], {
    slug: "some-open-model",
    args: [`--image=${w.write("a.gif", GIF)}`],
  });
  expect(run.last.text).not.toMatch(/view_image|input_image/);
  expect(run.last.said("user")).toContain("left out: some-open-model takes no images");
  expect(run.stdout + run.stderr).toMatch(/will not see .*a\.gif/);
  expect(imageDecisions(w)).toMatchObject([{ outcome: "omitted", subject: w.path("a.gif") }]);
});

test("without the optional package, an image that needs it is left out, and the package is named", async ({
  w,
}) => {
  fs.cpSync(dirname(w.agent), w.path("~/bare/dist"), { recursive: true });
  w.agent = w.path("~/bare/dist/tiro.cjs");
  const { last } = await w.turn([view(w.write("wide.png", png(4000, 2)))]);
  expect(last.output).toContain("@silvia-odwyer/photon-node is not installed");
});

test("the image package counts as Tiro's own code, which commands cannot write", ({ w }) => {
  w.write("node_modules/@silvia-odwyer/photon-node/package.json", "{}");
  const installation = { distFolder: w.path("node_modules/tiro-agent/dist") };
  expect(ownCode(installation, w.cwd)).toContain(w.path("node_modules/@silvia-odwyer"));
});
