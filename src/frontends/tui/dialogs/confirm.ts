import type { App } from "../app.ts";
import { choose } from "./choice.ts";

/** Asks before something that is hard to take back. Enter alone says no. */
export async function confirm({ ui }: App, title: string, deed: string): Promise<boolean> {
  const options = [
    { label: "No, keep it", value: false, key: "n" },
    { label: `Yes, ${deed}`, value: true, key: "y" },
  ];
  return (await choose(ui, { title, options })) ?? false;
}
