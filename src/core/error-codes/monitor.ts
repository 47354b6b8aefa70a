import { configError } from "./kind.ts";

export const MONITOR_ERRORS = {
  invalid_monitor: configError(
    "A monitor has nothing to watch, or an unusable schedule or webhook.",
    "See docs/drift.md.",
  ),
  invalid_traces: configError(
    "A body or file is not an OTLP trace export.",
    "Send OTLP over HTTP, as protobuf or JSON.",
  ),
  traffic_masked: configError(
    "A gate's check did not see a sample before it was masked, as when the check is newer than the sample.",
    "Gate a window that begins after the check was last changed.",
  ),
  too_few_samples: configError("A period holds too little scored traffic to be a baseline.", "Name a longer period."),
  invalid_monitor_state: configError(
    "A replay's state file is damaged, or belongs to another evaluation or a later release.",
    "Name another file, or delete it to learn a new baseline.",
  ),
};
