#include "hunt/results/evidence.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/version.h"
#include "engine/diff.h"
#include "hunt/results/issue.h"
#include "hunt/results/script.h"
#include "hunt/text/text.h"
#include "log/log_file.h"
#include "run/amber/amber.h"
#include "run/comparison/compare.h"
#include "run/images/picture.h"
#include "run/inputs/inputs_file.h"
#include "run/run_facts.h"
#include "spirv/environment.h"
#include "spirv/module_file.h"

namespace morph::hunt {
namespace {

constexpr size_t kWordsInRow = 4;
constexpr size_t kDifferencesListed = 12;

void write_both_forms(const Path& stem, const Words& module) {
  for (const char* extension : {".spv", ".spvasm"}) write_module_file(stem.string() + extension, module);
}

std::string outputs_text(const run::Outcome& outcome) {
  std::string text = run::describe(outcome) + "\n";
  for (const run::Output& output : outcome.outputs) {
    text += "\n" + run::describe(output);
    for (size_t byte = 0; byte < output.bytes.size(); byte += sizeof(Word)) {
      if (byte % (kWordsInRow * sizeof(Word)) == 0) text += fmt::format("\n{:>8}:", byte);
      text += " " + run::word_text(output, byte);
    }
    text += "\n";
  }
  return text;
}

std::vector<size_t> differing_bytes(const run::Output& expected, const run::Output& actual) {
  std::vector<size_t> places;
  for (size_t byte = 0; byte < expected.bytes.size(); ++byte) {
    const bool lost = !actual.certainty.empty() && actual.certainty[byte] == run::Certainty::Undefined;
    if (expected.certainty[byte] == run::Certainty::Exact && (lost || expected.bytes[byte] != actual.bytes[byte])) {
      places.push_back(byte);
    }
  }
  return places;
}

// The pixels that differ are red, on a faint copy of the expected picture.
run::Picture difference_picture(const run::Output& expected, const std::vector<size_t>& places) {
  run::Picture picture = run::picture_of(expected);
  for (size_t at = 0; at < picture.rgba.size(); at += 4) {
    const auto grey = static_cast<uint8_t>(190 + (picture.rgba[at] + picture.rgba[at + 1] + picture.rgba[at + 2]) / 12);
    std::ranges::copy(std::array<uint8_t, 4>{grey, grey, grey, 255}, &picture.rgba[at]);
  }
  const size_t pixel_bytes = expected.bytes.size() / (picture.rgba.size() / 4);
  for (const size_t byte : places) {
    std::ranges::copy(std::array<uint8_t, 4>{220, 20, 40, 255}, &picture.rgba[byte / pixel_bytes * 4]);
  }
  return picture;
}

std::string differences_text(const run::Output& expected, const run::Output& actual, std::vector<size_t> places) {
  for (size_t& byte : places) byte -= byte % sizeof(Word);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  std::string text = fmt::format("{}: {} of {} differ\n{:>8}  {:<16}{}\n", run::describe(expected), places.size(),
                                 counted(expected.bytes.size() / sizeof(Word), "word"), "byte", "expected", "actual");
  places.resize(std::min(places.size(), kDifferencesListed));
  for (const size_t byte : places) {
    text += fmt::format("{:>8}  {:<16}{}\n", byte, run::word_text(expected, byte), run::word_text(actual, byte));
  }
  return text;
}

void write_first_difference(const Path& folder, const run::Outcome& wanted, const run::Outcome& got) {
  for (const run::Output& expected : wanted.outputs) {
    const auto actual = std::ranges::find_if(got.outputs, [&](const run::Output& other) {
      return other.sort == expected.sort && other.slot == expected.slot && other.bytes.size() == expected.bytes.size();
    });
    const auto places = actual != got.outputs.end() ? differing_bytes(expected, *actual) : std::vector<size_t>();
    if (places.empty()) continue;
    write_file(folder / "differences.txt", differences_text(expected, *actual, places));
    if (expected.sort == run::Output::Sort::Buffer) return;
    write_file(folder / "expected.png", run::encode_png(run::picture_of(expected)));
    write_file(folder / "actual.png", run::encode_png(run::picture_of(*actual)));
    write_file(folder / "difference.png", run::encode_png(difference_picture(expected, places)));
    return;
  }
}

void write_amber_script(const Path& folder, const Evidence& evidence) {
  std::string script;
  try {
    const Module module(evidence.variant.words);
    script = run::amber_script(module, evidence.shader->inputs, evidence.shader->expected);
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
  write_file(folder / "expected.txt", outputs_text(shader.expected));
  const bool ran = seen.verdict == Verdict::WrongResult;
  write_file(folder / "actual.txt", ran ? outputs_text(seen.actual) : seen.detail + "\n");
  if (ran) write_first_difference(folder, shader.expected, seen.actual);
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
  const std::string text = read_file(inputs_path, 16 * kMaxTextBytes);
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
