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

void write_amber_script(const Path& folder, const Evidence& evidence) {
  std::string script;
  try {
    const Module module(evidence.variant.words);
    script =
        run::amber_script(module, evidence.shader->inputs, evidence.seen.expected.value_or(evidence.shader->expected));
  } catch (const Error&) {
    // Amber cannot express every shader's inputs.
    return;
  }
  write_file(folder / "variant.amber", script);
}

void write_results(const Path& folder, const Evidence& evidence) {
  const Shader& shader = *evidence.shader;
  const Observation& seen = evidence.seen;
  write_file(folder / "inputs.json", run::inputs_as_json(shader.original.state.module, shader.inputs));
  write_file(folder / "expected.txt", outputs_text(seen.expected.value_or(shader.expected)));
  const bool ran = seen.verdict == Verdict::WrongResult;
  write_file(folder / "actual.txt", ran ? outputs_text(seen.actual) : seen.detail + "\n");
  if (ran) write_differences(folder / "", shader.expected, seen);
  if (!seen.log.empty()) write_file(folder / "output.log", seen.log);
  if (!seen.glsl.empty()) write_file(folder / "output.glsl", seen.glsl);
  if (!seen.output.empty()) write_both_forms(folder / "output", seen.output);
  if (evidence.finding.target.is_driver()) write_amber_script(folder, evidence);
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
  write_results(folder, evidence);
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

StoredCase read_case(const Path& folder) {
  Log log = read_log(folder / "variant.transformations");
  Original original = read_original_for(log, folder / "original.spv", {}, OtherModule::Refuse);
  const Path inputs_path = folder / "inputs.json";
  const std::string text = read_file(inputs_path, run::kMaxInputsFileBytes);
  run::Inputs inputs = run::parse_inputs(text, inputs_path.string(), original.state.module).inputs;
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
