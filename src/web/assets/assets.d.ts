// These are imported `with { type: "text" }`, and the bundler embeds each as a string.
declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.browser.js" {
  const text: string;
  export default text;
}
