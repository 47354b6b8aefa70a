import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InvalidArgumentError } from "commander";
import { detect, getUserAgent } from "package-manager-detector";
import { ProofmarkError } from "../../core/errors.ts";
import { IS_EXECUTABLE } from "../../core/package.ts";
import { writeText } from "../../storage/folder/write.ts";
import type { Register } from "../command.ts";
import { botStarter, packageManagerFor, RECORDED_STARTER, STANDALONE, workflowFor } from "../starters.ts";

export const register: Register = (command, exit) => {
  command
    .argument("[folder]", "the project's folder", ".")
    .option("--url <url>", "start from a bot at this URL", httpUrl)
    .action(async (folder: string, { url }: { url?: string }) => {
      const manager = IS_EXECUTABLE
        ? STANDALONE
        : packageManagerFor((await detect({ cwd: resolve(folder) })) ?? { agent: getUserAgent() ?? "npm" });
      const definition = join(folder, "evals", "starter.eval.yaml");
      const files = new Map([
        [definition, url === undefined ? RECORDED_STARTER : botStarter(url)],
        [join(folder, "evals", "github-actions.yml"), workflowFor(manager)],
      ]);
      const taken = [...files.keys()].find((path) => existsSync(path));
      if (taken) throw new ProofmarkError("file_exists", `${taken} already exists`);
      for (const [path, text] of files) writeText(path, [text]);
      console.log(`Wrote ${[...files.keys()].join(" and ")}.\nNext: ${manager.command} run ${definition}`);
      exit(0);
    });
};

function httpUrl(text: string): string {
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? "")) return text;
  throw new InvalidArgumentError("Use a URL such as http://localhost:8080/chat.");
}
