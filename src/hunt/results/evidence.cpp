#include "hunt/results/evidence.h"

#include "base/error.h"
#include "base/version.h"
#include "engine/diff.h"
#include "hunt/results/differences.h"
#include "hunt/results/issue.h"
#include "hunt/results/script.h"
#include "hunt/text/text.h"
#include "log/log_file.h"
#include "run/amber/amber.h"
#include "run/comparison/compare.h"
#include "run/inputs/inputs_file.h"
#include "run/run_facts.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace morph::hunt {
namespace {

void write_both_forms(const Path& stem, const Words& module) {
  for (const char* extension : {".spv", ".spvasm"}) write_module_file(stem.string() + extension, module);
}

void write_amber_script(const Path& path, const Words& module, const Shader& shader, const Observation& seen) {
  std::string script;
  try {
    script = run::amber_script(Module(module), shader.inputs, seen.expected.value_or(shader.expected));
  } catch (const Error&) {
    // Amber cannot express every shader's inputs.
    return;
  }
  write_file(path, script);
}

// Each file's path starts with `prefix`.
void write_run(const std::string& prefix, const Shader& shader, const Observation& seen) {
  write_file(prefix + "inputs.json", run::inputs_as_json(shader.original.state.module, shader.inputs));
  write_file(prefix + "expected.txt", outputs_text(seen.expected.value_or(shader.expected)));
  const bool ran = seen.verdict == Verdict::WrongResult;
  write_file(prefix + "actual.txt", ran ? outputs_text(seen.actual) : seen.detail + "\n");
  if (ran) write_differences(prefix, shader.expected, seen);
}

void write_output(const std::string& prefix, const Observation& seen) {
  if (!seen.log.empty()) write_file(prefix + "output.log", seen.log);
  if (!seen.text.content.empty()) {
    write_file(prefix + (seen.text.extension == ".wgsl" ? "output.wgsl" : "output.glsl"), seen.text.content);
  }
  if (!seen.output.empty()) write_both_forms(prefix + "output", seen.output);
}

run::Inputs read_inputs(const Path& path, const Module& module) {
  return run::parse_inputs(read_file(path, run::kMaxInputsFileBytes), path.string(), module).inputs;
}

}  // namespace

void write_evidence(const Path& folder, const Evidence& evidence) {
  const Finding& finding = evidence.finding;
  const Original& original = evidence.shader->original;
  write_both_forms(folder / "original", original.words);
  write_both_forms(folder / "variant", evidence.variant.words);
  write_logs(folder / "variant.spv", evidence.variant.log);
  if (finding.shrunk)
    write_file(folder / "variant.diff", unified_diff(diff_modules(original.words, evidence.variant.words)));
  write_run(folder / "", *evidence.shader, evidence.seen);
  write_output(folder / "", evidence.seen);
  if (finding.target.is_driver())
    write_amber_script(folder / "variant.amber", evidence.variant.words, *evidence.shader, evidence.seen);
  if (evidence.reduced) write_reduced(folder, finding, *evidence.reduced);
  write_file(folder / "versions.txt",
             fmt::format("{}: {}\nspirv-morph: {}\nValidated for {} by SPIRV-Tools {}\n", finding.target.text(),
                         finding.target.version, kVersion,
                         admitting(evidence.variant.words, original.validator).target_env, spirv_tools_version()));
  write_file(folder / "reproduce.sh", reproducing_script(evidence));
  using std::filesystem::perms;
  std::filesystem::permissions(folder / "reproduce.sh", perms::owner_exec | perms::group_exec | perms::others_exec,
                               std::filesystem::perm_options::add);
  write_issue(folder, finding);
  write_finding(folder, finding);
}

void write_reduced(const Path& folder, const Finding& finding, const ReducedCase& reduced) {
  const Words& module = reduced.shader.original.words;
  const std::string prefix = folder / "reduced.";
  // What an earlier reduction wrote may have no counterpart now.
  for (const Path& file : std::vector<Path>(std::filesystem::directory_iterator(folder), {})) {
    if (file.filename().string().starts_with("reduced.") && file.stem() != "reduced") std::filesystem::remove(file);
  }
  std::filesystem::remove(prefix + "amber");
  if (finding.needs_running()) write_run(prefix, reduced.shader, reduced.seen);
  write_output(prefix, reduced.seen);
  if (finding.target.is_driver()) write_amber_script(prefix + "amber", module, reduced.shader, reduced.seen);
  write_both_forms(folder / "reduced", module);
}

std::optional<Shader> read_reduced(const Path& folder, const Finding& finding, const StoredCase& stored) {
  const Path path = folder / "reduced.spv";
  const Path inputs_path = folder / "reduced.inputs.json";
  if (!std::filesystem::exists(finding.needs_running() ? inputs_path : path)) return std::nullopt;
  Original original =
      make_original(path.string(), read_module_file(path), admitting(stored.variant, stored.shader.original.validator));
  run::Inputs inputs = finding.needs_running() ? read_inputs(inputs_path, original.state.module) : stored.shader.inputs;
  return shader_for(finding, std::move(original), std::move(inputs));
}

Shader shader_for(const Finding& finding, Original original, run::Inputs inputs) {
  if (finding.needs_running()) return make_shader(std::move(original), std::move(inputs));
  return {std::move(original), std::move(inputs), {run::Status::Inconclusive}, "it is only compiled"};
}

StoredCase read_case(const Path& folder) {
  Log log = read_log(folder / "variant.transformations");
  Original original = read_original_for(log, folder / "original.spv", {}, OtherModule::Refuse);
  const Path inputs_path = folder / "inputs.json";
  run::Inputs inputs = read_inputs(inputs_path, original.state.module);
  if (run::is_bound_elsewhere(log, inputs)) fail("{}: the variant is bound to other inputs", inputs_path.string());
  return {make_shader(std::move(original), std::move(inputs)), std::move(log),
          read_module_file(folder / "variant.spv")};
}

std::string text_if_present(const Path& path) {
  try {
    return read_file(path, kMaxLogBytes);
  } catch (const Error&) {
    return "";
  }
}

}  // namespace morph::hunt
