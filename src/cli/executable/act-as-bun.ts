/**
 * With this variable set, the executable is Bun and not Proofmark. Bun's own name for it is BUN_BE_BUN, which other
 * programs set for their children, and under which `proofmark run` would print Bun's help and exit with 0. So the build
 * writes this name over Bun's, and the two must be of one length.
 */
export const ACT_AS_BUN = "_PM_AS_BUN";
