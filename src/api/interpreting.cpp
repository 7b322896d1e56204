#include "api/access.h"
#include "run/inputs/inputs_file.h"
#include "run/run_facts.h"
#include "run/subject.h"

namespace spirv_morph {
namespace {

namespace run = morph::run;

run::InputOptions input_options_for(const Module& module, const InputOptions& options) {
  if (options.size == 0 || options.size > run::kMaxFramebufferSize) {
    morph::fail("the size must be from 1 to {}", run::kMaxFramebufferSize);
  }
  return {.seed = options.seed,
          .size = options.size,
          .pinned = run::pinned_values(original_of(module).state.facts),
          .entry_point = options.entry_point};
}

// Adds what the module reads and the inputs lack.
run::Inputs fitted_to(const Module& module, run::Inputs inputs) {
  const morph::Original& original = original_of(module);
  run::complete_inputs(original.state.module, {}, inputs);
  const auto problem = run::contradiction(original.state.module, run::pinned_values(original.state.facts), inputs);
  if (problem) morph::fail("{}: its facts contradict the inputs: {}", original.name, *problem);
  return inputs;
}

void check_binding(const Module& module, const Inputs& inputs) {
  const morph::Original& original = original_of(module);
  const std::string& bound = original.bound_inputs_hash;
  if (!bound.empty() && bound != run::hash_of_inputs(Access::content(inputs).inputs)) {
    morph::fail("{}: it is equivalent only on the inputs that were saved with its log", original.name);
  }
}

run::Outcome outcome_of(const Module& module, const run::Inputs& inputs, const InterpretOptions& options,
                        run::DeviceChoices device = {}) {
  return run::interpret(original_of(module).state.module, inputs, {.fuel = options.fuel, .device = device});
}

// The public enumerations are promises, so they are mapped by name and not by number.
Output::Sort public_sort(run::Output::Sort sort) {
  switch (sort) {
    case run::Output::Sort::Image:
      return Output::Sort::Image;
    case run::Output::Sort::Colour:
      return Output::Sort::Colour;
    case run::Output::Sort::Varying:
      return Output::Sort::Varying;
    case run::Output::Sort::Position:
      return Output::Sort::Position;
    case run::Output::Sort::BuiltIn:
      return Output::Sort::BuiltIn;
    case run::Output::Sort::SecondColour:
      return Output::Sort::SecondColour;
    case run::Output::Sort::Payload:
      return Output::Sort::Payload;
    case run::Output::Sort::Call:
      return Output::Sort::Call;
    case run::Output::Sort::Buffer:
      break;
  }
  return Output::Sort::Buffer;
}

Output::Certainty public_certainty(run::Certainty certainty) {
  if (certainty == run::Certainty::Exact) return Output::Certainty::Exact;
  return certainty == run::Certainty::Inexact ? Output::Certainty::Inexact : Output::Certainty::Undefined;
}

Outcome::Status public_status(run::Status status) {
  if (status == run::Status::Result) return Outcome::Status::Result;
  return status == run::Status::UndefinedBehaviour ? Outcome::Status::UndefinedBehaviour
                                                   : Outcome::Status::Inconclusive;
}

Comparison::Verdict public_verdict(run::Comparison::Verdict verdict) {
  if (verdict == run::Comparison::Verdict::Same) return Comparison::Verdict::Same;
  return verdict == run::Comparison::Verdict::Different ? Comparison::Verdict::Different
                                                        : Comparison::Verdict::Inconclusive;
}

Output public_output(run::Output& output) {
  Output converted{public_sort(output.sort), output.slot.set, output.slot.binding,
                   output.slot.element,      output.width,    std::move(output.bytes)};
  std::ranges::transform(output.certainty, std::back_inserter(converted.certainty), public_certainty);
  return converted;
}

}  // namespace

Inputs::Inputs(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

Inputs Inputs::made_up(const Module& module, const InputOptions& options) {
  return with_public_errors([&] {
    return Access::make<Inputs>(run::make_inputs(original_of(module).state.module, input_options_for(module, options)),
                                module);
  });
}

Inputs Inputs::from_json(const Module& module, std::string_view json, const InputOptions& options) {
  return with_public_errors([&] {
    const morph::Module& shader = original_of(module).state.module;
    return Access::make<Inputs>(
        run::parse_inputs(json, "the inputs", shader, input_options_for(module, options)).inputs, module);
  });
}

std::string Inputs::to_json() const {
  return with_public_errors(
      [&] { return run::inputs_as_json(original_of(content_->module).state.module, content_->inputs); });
}

Outcome interpret(const Module& module, const Inputs& inputs, const InterpretOptions& options) {
  return with_public_errors([&] {
    run::Outcome outcome = outcome_of(module, fitted_to(module, Access::content(inputs).inputs), options);
    Outcome converted{public_status(outcome.status), std::move(outcome.reason)};
    std::ranges::transform(outcome.outputs, std::back_inserter(converted.outputs), public_output);
    return converted;
  });
}

Comparison compare(const Module& first, const Module& second, const Inputs& inputs, const InterpretOptions& options) {
  return with_public_errors([&] {
    check_binding(first, inputs);
    check_binding(second, inputs);
    const run::Inputs both = fitted_to(second, fitted_to(first, Access::content(inputs).inputs));
    run::Comparison comparison =
        run::compare_interpreted(outcome_of(first, both, options, run::kInterpreterDevice),
                                 outcome_of(second, both, options, run::kInterpreterDevice), both);
    return Comparison{public_verdict(comparison.verdict), std::move(comparison.detail)};
  });
}

}  // namespace spirv_morph
