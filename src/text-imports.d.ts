declare module "*.md" {
  const text: string;
  export default text;
}

declare module "*.bash" {
  const text: string;
  export default text;
}

declare module "*.lark" {
  const text: string;
  export default text;
}
