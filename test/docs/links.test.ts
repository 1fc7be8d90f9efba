import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const ROOT = new URL("../../", import.meta.url);
const PAGES = readdirSync(new URL("docs", ROOT))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const proseOf = (url) => readFileSync(url, "utf8").replace(/^```[\s\S]*?^```/gm, "");

function relativeLinksIn(prose) {
  const withoutCode = prose.replace(/(`+).+?\1/g, "code");
  const targets = Array.from(withoutCode.matchAll(/\]\(([^)]+)\)/g), ([, target]) => target);
  return targets.filter((target) => !/^https?:/.test(target));
}

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(url) {
  const headings = Array.from(proseOf(url).matchAll(/^#+ (.+)/gm), ([, text]) => text.toLowerCase());
  return headings.map((text) => `#${text.replace(/[^\w -]/g, "").replaceAll(" ", "-")}`);
}

function resolves(url) {
  return existsSync(url) && (url.hash === "" || anchorsOf(url).includes(url.hash));
}

test("every relative link in the manual leads to a file, and to a heading if it names one", () => {
  const broken = ["README.md", ...PAGES].flatMap((page) => {
    const url = new URL(page, ROOT);
    return relativeLinksIn(proseOf(url))
      .filter((link) => !resolves(new URL(link, url)))
      .map((link) => `${page}: ${link}`);
  });
  expect(broken).toEqual([]);
});

test("the README's table names every page once", () => {
  const rows = proseOf(new URL("README.md", ROOT)).match(/^\|.*/gm);
  expect(relativeLinksIn(rows.join("\n")).sort()).toEqual(PAGES.toSorted());
});
