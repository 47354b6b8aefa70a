// The part of saxen that we use. It comes without types.
declare module "saxen" {
  type Decode = (text: string) => string;

  export class Parser {
    on(
      event: "openTag",
      handler: (name: string, attributes: () => Record<string, string>, decode: Decode) => void,
    ): void;
    on(event: "closeTag" | "cdata", handler: (text: string) => void): void;
    on(event: "text", handler: (text: string, decode: Decode) => void): void;
    on(event: "error", handler: (error: Error) => void): void;
    write(piece: string): void;
    end(): void;
  }
}
