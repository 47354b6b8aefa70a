// These are imported `with { type: "text" }`, and the bundler embeds each as a string.
declare module "*.py" {
  const text: string;
  export default text;
}
