/** Commits everything in a scratch project, which becomes a repository if it is none yet. Gives the commit. */
export function commitAll(dir) {
  const git = (...args) =>
    Bun.spawnSync(["git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: dir.path });
  git("init", "-q");
  git("add", "--all", "--", ".", ":!node_modules");
  git("commit", "-q", "--allow-empty", "-m", "Change");
  return git("rev-parse", "HEAD").stdout.toString().trim();
}
