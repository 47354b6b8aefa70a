// The part of saxen that we use. It comes without types.
declare module "saxen" {
  export class Parser {
    on(event: "openTag", handler: (name: string, attributes: () => Record<string, string>) => void): void;
    on(event: "closeTag" | "text" | "cdata", handler: (text: string) => void): void;
    on(event: "error", handler: (error: Error) => void): void;
    write(piece: string): void;
    end(): void;
  }
}
