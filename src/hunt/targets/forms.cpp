#include "hunt/targets/forms.h"

#include <algorithm>
#include <set>

#include "run/interface/interface.h"
#include "run/interface/layout.h"

namespace morph::hunt {
namespace {

using run::Resource;
using Resources = std::vector<Resource>;

constexpr size_t kMostReadings = 48;
constexpr size_t kMostPartialReadings = 10'000;

Resources used_resources(const run::Interface& interface) {
  Resources used = interface.resources;
  std::erase_if(used, [](const Resource& resource) { return !resource.used; });
  return used;
}

bool is_sampled(const Resource& resource) {
  return resource.sort == Resource::Sort::SampledImage || resource.sort == Resource::Sort::CombinedImageSampler;
}

// Whether `made` could be what became of `source`, or of a half of it.
bool could_come_from(const Resource& made, const Resource& source) {
  if (made.count != source.count) return false;
  if (made.sort == Resource::Sort::Sampler) return source.has_sampler();
  if (made.sort != source.sort && !(is_sampled(made) && is_sampled(source))) return false;
  return !made.has_image() || (made.dim() == source.dim() && made.is_layered() == source.is_layered() &&
                               made.is_multisampled() == source.is_multisampled() &&
                               made.texel_component().opcode() == source.texel_component().opcode());
}

bool is_in_place(const Resources& made, const Resources& sources) {
  return std::ranges::all_of(made, [&](const Resource& resource) {
    return std::ranges::any_of(sources, [&](const Resource& source) {
      return source.slot() == resource.slot() && source.sort == resource.sort;
    });
  });
}

// Nothing if there is no telling which it has become.
std::optional<std::string> entry_point_in(const Module& output, const std::string& name) {
  size_t count = 0;
  for (const Inst entry : output.section(Section::EntryPoints)) {
    if (entry.string(2) == name) return name;
    ++count;
  }
  return count == 1 ? std::optional("") : std::nullopt;
}

// A translator may read whole vectors of four words, as std140 lets it assume that they are there.
void pad(run::Bytes& bytes) {
  constexpr size_t kVectorBytes = 16;
  bytes.resize((bytes.size() + kVectorBytes - 1) / kVectorBytes * kVectorBytes);
}

run::Inputs with_padded_uniforms(run::Inputs inputs, const run::Interface& interface) {
  for (auto& [slot, bytes] : inputs.buffers) {
    const Resource* resource = interface.resource_at(slot);
    if (resource != nullptr && resource->sort == Resource::Sort::UniformBuffer) pad(bytes);
  }
  pad(inputs.push_constants);
  return inputs;
}

// A translator for WebGPU clamps depth to a range that it takes as push constants of its own.
bool takes_more_push_constants(const Module& output, const run::Interface& after, const run::Inputs& inputs) {
  if (!after.push_constants) return false;
  const uint64_t bytes = run::Layout(after.push_constants, inputs.specialisations).size(0);
  run::Bytes given = inputs.push_constants;
  const bool writes_depth = std::ranges::any_of(output.section(Section::ExecutionModes),
                                                [](Inst mode) { return mode[1] == spv::ExecutionModeDepthReplacing; });
  if (!writes_depth) pad(given);
  return bytes > given.size();
}

Words with_bindings(Words module, const std::map<Id, run::Slot>& slots) {
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    const auto slot = (module[at] & spv::OpCodeMask) == spv::OpDecorate ? slots.find(module[at + 1]) : slots.end();
    if (slot == slots.end()) continue;
    if (module[at + 2] == spv::DecorationDescriptorSet) module[at + 3] = slot->second.set;
    if (module[at + 2] == spv::DecorationBinding) module[at + 3] = slot->second.binding;
  }
  return module;
}

// Gives each of the output's resources a source of its own, in every way that their types allow.
class Matcher {
 public:
  Matcher(const Words& output, Resources made, Resources sources)
      : output_(output), made_(std::move(made)), sources_(std::move(sources)) {}

  Readings readings(const run::Inputs& inputs) {
    extend(inputs);
    found_.is_complete &= !found_.all.empty();
    return std::move(found_);
  }

 private:
  bool is_taken(const Resource& made, const Resource& source) const {
    for (size_t at = 0; at < chosen_.size(); ++at) {
      const bool is_other_half = (made_[at].sort == Resource::Sort::Sampler) != (made.sort == Resource::Sort::Sampler);
      if (chosen_[at] == &source && !is_other_half) return true;
    }
    return false;
  }

  void extend(const run::Inputs& inputs) {
    if (found_.all.size() == kMostReadings || ++partial_readings_ > kMostPartialReadings) {
      found_.is_complete = false;
    } else if (chosen_.size() == made_.size()) {
      std::map<Id, run::Slot> slots;
      for (size_t at = 0; at < made_.size(); ++at) slots[made_[at].variable.id()] = chosen_[at]->slot();
      found_.all.push_back({with_bindings(output_, slots), inputs});
    } else {
      for (const Resource& source : sources_) try_source(made_[chosen_.size()], source, inputs);
    }
  }

  void try_source(const Resource& made, const Resource& source, const run::Inputs& inputs) {
    if (!could_come_from(made, source) || is_taken(made, source)) return;
    chosen_.push_back(&source);
    if (made.sort == Resource::Sort::CombinedImageSampler && !source.has_sampler()) {
      try_samplers(source, inputs);
    } else {
      extend(inputs);
    }
    chosen_.pop_back();
  }

  // An image that has been combined with one of the samplers.
  void try_samplers(const Resource& image, const run::Inputs& inputs) {
    std::vector<run::Sampler> settings;
    for (const Resource& source : sources_) {
      const auto given = inputs.samplers.find(source.slot());
      const run::Sampler sampler = given != inputs.samplers.end() ? given->second : run::Sampler();
      if (source.has_sampler() && std::ranges::count(settings, sampler) == 0) settings.push_back(sampler);
      found_.is_complete &= !source.has_sampler() || !source.is_array;
    }
    if (settings.empty()) settings.emplace_back();
    for (const run::Sampler& sampler : settings) {
      run::Inputs combined = inputs;
      for (uint32_t element = 0; element < image.count; ++element) combined.samplers[image.slot(element)] = sampler;
      extend(combined);
    }
  }

  const Words& output_;
  Resources made_;
  Resources sources_;
  std::vector<const Resource*> chosen_;
  Readings found_;
  size_t partial_readings_ = 0;
};

}  // namespace

Readings readings_of(const Module& input, const Words& output, const run::Inputs& inputs, bool may_renumber) {
  const run::Interface before = run::reflect(input, inputs);
  const Module made(output);
  const std::optional<std::string> entry_point = entry_point_in(made, before.name());
  if (!entry_point) return {.is_complete = false};
  run::Inputs renamed = with_padded_uniforms(inputs, before);
  renamed.entry_point = *entry_point;
  const run::Interface after = run::reflect(made, renamed);
  const Resources sources = used_resources(before);
  const Resources resources = used_resources(after);
  const bool is_as_before = !may_renumber && is_in_place(resources, before.resources);
  Readings readings =
      is_as_before ? Readings{{{output, renamed}}} : Matcher(output, resources, sources).readings(renamed);
  // Push constants may have become a buffer, which would be taken for another.
  readings.is_complete &= is_as_before || !before.push_constants || after.push_constants;
  readings.is_complete &= !takes_more_push_constants(made, after, inputs);
  return readings;
}

run::Inputs without_frozen_specialisations(run::Inputs inputs, const Module& output) {
  std::set<uint32_t> kept;
  for (const Inst note : output.section(Section::Annotations)) {
    if (note.opcode() == spv::OpDecorate && note[1] == spv::DecorationSpecId) kept.insert(note[2]);
  }
  std::erase_if(inputs.specialisations, [&](const auto& entry) { return !kept.contains(entry.first); });
  return inputs;
}

}  // namespace morph::hunt
