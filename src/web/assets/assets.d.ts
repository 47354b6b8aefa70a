// Both are imported `with { type: "text" }`, which also embeds them in the compiled binary.
declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.browser.js" {
  const text: string;
  export default text;
}
