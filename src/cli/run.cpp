#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/checks.h"
#include "cli/output.h"
#include "cli/run_arguments.h"
#include "run/amber/amber.h"
#include "run/comparison/compare.h"
#include "run/images/picture.h"
#include "run/interface/interface.h"
#include "run/interpreter/interpreter.h"

namespace morph::cli {
namespace {

using run::Certainty;
using run::Output;
using run::Status;

constexpr size_t kShownNumbers = 8;

struct RunRequest {
  Path module;
  std::string on = "interpreter";
  Path png;
  Path dump;
  Path amber;
  bool compile_only = false;
  RunArguments common;
};

void check_run_outputs(const RunRequest& request, const Place& place) {
  if (request.compile_only && !place.driver) fail("--compile-only needs a driver: add --on vulkan");
  if (request.compile_only && !(request.png.empty() && request.dump.empty())) {
    fail("--compile-only gives nothing for --png or --dump to write");
  }
  for (const Path& path : {request.png, request.dump, request.amber, request.common.save_inputs}) {
    check_spares_module(path, request.module);
    if (!path.empty()) check_writable(path);
  }
}

void check_has_picture(const RunRequest& request, const run::Interface& interface) {
  const bool colours = interface.stage == spv::ExecutionModelFragment && !interface.outputs.empty();
  const bool images =
      std::ranges::any_of(interface.resources, [](const auto& at) { return at.used && at.is_storage_image(); });
  if (!colours && !images) fail("{}: --png needs a colour output or a storage image", request.module.string());
}

// Only what the entry point uses, and no built-in but the position, so that the interpreter and drivers give the same
// files.
std::vector<Output> used_outputs(const run::Outcome& outcome, const run::Interface& interface) {
  std::vector<Output> outputs = outcome.outputs;
  std::erase_if(outputs, [&](const Output& output) {
    const run::Resource* resource = interface.resource_at(output.slot);
    if (output.is_bound() && !run::has_descriptor(output.slot)) return false;
    return output.is_bound() ? resource == nullptr || !resource->used : output.sort > Output::Sort::Position;
  });
  return outputs;
}

void write_run_outputs(const RunRequest& request, const std::vector<Output>& outputs) {
  const auto colour = std::ranges::find(outputs, Output::Sort::Colour, &Output::sort);
  if (!request.dump.empty()) {
    run::Bytes bytes;
    for (const Output& output : outputs) bytes.insert(bytes.end(), output.bytes.begin(), output.bytes.end());
    if (colour != outputs.end()) bytes = run::picture_of(*colour).rgba;
    write_file(request.dump, std::string(bytes.begin(), bytes.end()));
  }
  const auto shown = colour != outputs.end() ? colour : std::ranges::find(outputs, Output::Sort::Image, &Output::sort);
  if (!request.png.empty() && shown != outputs.end()) write_file(request.png, run::encode_png(run::picture_of(*shown)));
}

void export_amber(const RunRequest& request, const Module& module, const run::Inputs& inputs) {
  std::string script;
  try {
    script = run::amber_script(module, inputs, run::interpret(module, inputs));
  } catch (const Error& error) {
    fail("{}: cannot write an Amber script: {}", request.module.string(), error.what());
  }
  write_file(request.amber, script);
}

nlohmann::json output_as_json(const Output& output) {
  constexpr std::array kSorts = {"buffer",   "image",         "colour",  "output", "position",
                                 "built-in", "second-colour", "payload", "call"};
  nlohmann::json value = {{"sort", kSorts.at(static_cast<size_t>(output.sort))},
                          {"hex", fmt::format("{:02x}", fmt::join(output.bytes, ""))}};
  if (output.is_bound() && !run::has_descriptor(output.slot)) {
    value["memory"] = output.slot.binding;
  } else if (output.sort == Output::Sort::Call) {
    value.update(
        {{"opcode", op_name(output.slot.binding)}, {"call", output.slot.set}, {"element", output.slot.element}});
  } else if (output.is_bound()) {
    value.update({{"set", output.slot.set}, {"binding", output.slot.binding}, {"element", output.slot.element}});
  } else if (output.sort == Output::Sort::BuiltIn) {
    value.update({{"built_in", enumerant_name("BuiltIn", output.slot.binding)}, {"element", output.slot.element}});
  } else if (output.sort != Output::Sort::Position) {
    value["location"] = output.slot.binding;
  }
  if (output.sort != Output::Sort::Buffer) {
    value.update({{"format", enumerant_name("ImageFormat", output.format)}, {"width", output.width}});
  }
  std::string letters;
  for (const Certainty certainty : output.certainty) letters += "eiu"[static_cast<size_t>(certainty)];
  if (letters.empty()) return value;
  value["certainty"] = letters;
  value["ranges"] = nlohmann::json::array();
  for (const run::Range& range : output.ranges) {
    value["ranges"].push_back(
        {{"bit", range.position}, {"width", range.width}, {"low", range.low}, {"high", range.high}});
  }
  std::map<std::string, size_t> bytes_by_cause;
  for (const run::Cause cause : output.causes) {
    if (cause != run::Cause::None) ++bytes_by_cause[std::string(run::cause_name(cause))];
  }
  value["causes"] = bytes_by_cause;
  return value;
}

void print_output(const Output& output) {
  fmt::print("  {}: {} bytes", run::describe(output), output.bytes.size());
  for (const auto& [certainty, name] :
       {std::pair(Certainty::Exact, "exact"), {Certainty::Inexact, "inexact"}, {Certainty::Undefined, "undefined"}}) {
    if (const auto count = std::ranges::count(output.certainty, certainty)) fmt::print(", {} {}", count, name);
  }
  fmt::print("\n   ");
  size_t byte = 0;
  for (size_t shown = 0; shown < kShownNumbers && byte < output.bytes.size(); ++shown) {
    const run::Number number = run::number_around(output, byte);
    fmt::print(" {}", run::number_text(output, number));
    byte = number.offset + number.type.bytes();
  }
  fmt::print("{}\n", byte < output.bytes.size() ? " ..." : "");
}

void print_run(const PlacedRun& placed, bool json) {
  if (json) {
    nlohmann::json value = run_as_json(placed);
    value["outputs"] = nlohmann::json::array();
    for (const Output& output : placed.outcome().outputs) value["outputs"].push_back(output_as_json(output));
    print_json(value);
    return;
  }
  fmt::print("{}\n", run::describe(placed.outcome()));
  for (const std::string& frame : placed.run.frames) fmt::print("  {}\n", frame);
  for (const Output& output : placed.outcome().outputs) print_output(output);
}

int run_module(const RunRequest& request) {
  const Place place = request.common.place_named(request.on);
  check_run_outputs(request, place);
  const Module module = request.common.read_module(request.module, place);
  const run::Inputs inputs = request.common.choose_inputs(module, request.module);
  if (const auto problem = request.common.binding_problem(request.module, inputs))
    fmt::print(stderr, "Warning: {}\n", *problem);
  const run::Interface interface = run::reflect(module, inputs);
  if (!request.png.empty()) check_has_picture(request, interface);
  if (!request.amber.empty()) export_amber(request, module, inputs);
  const PlacedRun placed = run_at(place, module, inputs, request.common,
                                  request.compile_only ? run::DriverTask::Compile : run::DriverTask::Run);
  const Status status = placed.outcome().status;
  if (status == Status::Result) write_run_outputs(request, used_outputs(placed.outcome(), interface));
  print_run(placed, request.common.json);
  if (status == Status::Result || status == Status::Compiled) return 0;
  return status == Status::Inconclusive || status == Status::Unsupported ? kNoAnswer : kFoundFault;
}

}  // namespace

Action run_command(Command& command) {
  auto request = std::make_shared<RunRequest>();
  command.option("module", request->module, "FILE", "A shader of any stage", Command::Need::Required);
  command.option("--on", request->on, "PLACE", "interpreter (the default), vulkan or vulkan=MANIFEST");
  command.option("--png", request->png, "FILE", "Writes the first colour output, or else the first storage image");
  command.option("--dump", request->dump, "FILE",
                 "Writes the first colour output as RGBA8 rows, top row first, or else the bytes of every output");
  command.option("--amber", request->amber, "FILE",
                 "Writes an Amber script that expects the interpreter's exact outputs");
  command.flag("--compile-only", request->compile_only, "Has the driver compile the shader, and runs nothing");
  request->common.declare(command);
  command.footer(
      "Example:\n  spirv-morph run shader.spv --on vulkan --png shader.png\n\n"
      "Exit status: 0 a result, or compiled; 1 bad input; 2 undefined behaviour, or the driver failed;\n"
      "3 inconclusive or unsupported.");
  return [request] { return run_module(*request); };
}

}  // namespace morph::cli
