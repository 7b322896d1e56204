#include "engine/shrink/bypass.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "kinds/registry.h"
#include "log/fields.h"

namespace morph {
namespace {

constexpr size_t kMostStandIns = 12;
constexpr int kFarthestAnchor = 200;

// The instruction before, going on through a block's only predecessor.
Inst inst_before(Inst inst) {
  if (!inst.is(spv::OpLabel)) return inst.previous();
  const std::vector<Block> sources = predecessors(inst.block());
  return sources.size() == 1 ? sources[0].terminator() : Inst();
}

bool look_alike(Inst first, Inst second) {
  if (first.opcode() != second.opcode()) return false;
  return !first.is(spv::OpLabel) || (first.block().merge().opcode() == second.block().merge().opcode() &&
                                     first.block().terminator().opcode() == second.block().terminator().opcode());
}

// Mends steps that apply to `with` so that they apply to `without`, the same log with one step left out.
class Mender {
 public:
  Mender(const State& with, State& without, Ids offered)
      : with_(with), without_(without), offered_(std::move(offered)) {}

  // Each applies the first mended step that passes its check.
  std::optional<pb::Transformation> apply_near(const pb::Transformation& step) {
    for (const bool same_instruction : {true, false}) {
      pb::Transformation moved = step;
      Inst site;
      for (pb::InstructionDescriptor* descriptor : descriptor_fields(moved)) {
        site = counterpart(find_inst(with_.module, *descriptor), same_instruction);
        if (site) *descriptor = describe(site);
      }
      for (size_t choice = 0; choice < kMostStandIns; ++choice) {
        pb::Transformation mended = moved;
        const bool has_choice = replace_lost_ids(mended, site, choice);
        if (applies_safely(mended)) return mended;
        if (!has_choice) break;
      }
    }
    return std::nullopt;
  }

  std::optional<pb::Transformation> apply_elsewhere(const pb::Transformation& step) {
    for (size_t choice = 0; choice < kMostStandIns; ++choice) {
      pb::Transformation moved = step;
      for (pb::InstructionDescriptor* descriptor : descriptor_fields(moved)) {
        if (const Inst other = lookalike(find_inst(with_.module, *descriptor), choice)) *descriptor = describe(other);
      }
      for (const NumberField& field : id_fields(moved)) {
        if (without_.module.def(field.get())) continue;
        if (const Inst other = lookalike(with_.module.def(field.get()), choice)) field.set(other.id());
      }
      if (applies_safely(moved)) return moved;
    }
    return std::nullopt;
  }

 private:
  // The one of that rank in the module's functions.
  Inst lookalike(Inst lost, size_t rank) const {
    for (uint32_t index = 1; lost.block() && index < without_.module.inst_rows(); ++index) {
      const Inst other(&without_.module, InstHandle{index});
      if (other.block() && look_alike(lost, other) && rank-- == 0) return other;
    }
    return {};
  }

  // Even in a log from spirv-fuzz, a step of our making must not be a risky one.
  bool applies_safely(const pb::Transformation& step) {
    const bool lenient = std::exchange(without_.lenient, false);
    const uint32_t edition = std::exchange(without_.rules_edition, kRulesEdition);
    const bool applies = !apply_step(without_, step);
    without_.rules_edition = edition;
    without_.lenient = lenient;
    return applies;
  }

  Inst survivor(Inst inst) const {
    const Inst same = without_.module.def(inst.id());
    return same.block() && same.opcode() == inst.opcode() ? same : Inst();
  }

  // That instruction or, for a step that only inserts there, the place where it would be.
  Inst counterpart(Inst inst, bool same_instruction) const {
    if (survivor(inst)) return survivor(inst);
    uint32_t alike = 0;
    Inst anchor = inst_before(inst);
    for (int distance = 0; anchor && !survivor(anchor) && distance < kFarthestAnchor; ++distance) {
      if (anchor.opcode() == inst.opcode() && !is_terminator(anchor)) ++alike;
      anchor = inst_before(anchor);
    }
    for (Inst next = survivor(anchor).next(); next; next = next.next()) {
      const bool is_place = !next.is(spv::OpPhi) && !next.is(spv::OpVariable);
      if (same_instruction ? next.opcode() == inst.opcode() && alike-- == 0 : is_place) return next;
    }
    return {};
  }

  // What the dropped step started from, then the values of the same type that come before `site`.
  Ids stand_ins(Inst lost, Inst site) const {
    if (lost.is(spv::OpLabel)) return {counterpart(lost.block().terminator(), false).block().id()};
    Ids ids;
    const auto offer = [&](Inst other) {
      if (other && other.type_id() == lost.type_id() && (lost.type_id() != 0 || other.opcode() == lost.opcode()) &&
          ids.size() < kMostStandIns) {
        ids.push_back(other.id());
      }
    };
    for (const Id id : offered_) offer(without_.module.def(id));
    for (Block block = site.block(); block; block = without_.analyses.flow(block).immediate_dominator(block)) {
      for (Inst inst = block == site.block() ? site.previous() : block.terminator(); inst; inst = inst.previous()) {
        if (inst.id() != 0) offer(inst);
      }
    }
    for (const Inst global : without_.module.section(Section::Globals)) offer(global);
    return ids;
  }

  // Whether any lost id has a stand-in of that rank.
  bool replace_lost_ids(pb::Transformation& step, Inst site, size_t choice) const {
    bool has_choice = false;
    for (const NumberField& field : id_fields(step)) {
      const Inst lost = with_.module.def(field.get());
      if (!lost || without_.module.def(field.get())) continue;
      const Ids ids = stand_ins(lost, site);
      has_choice |= choice < ids.size();
      if (!ids.empty()) field.set(ids[choice % ids.size()]);
    }
    return has_choice;
  }

  const State& with_;
  State& without_;
  Ids offered_;
};

}  // namespace

bool bypass(StepGraph& graph, const Subset& kept, const Subset& roots, uint32_t dropped, Reach reach) {
  State with = graph.start();
  State without = graph.start();
  Mender mender(with, without, mentioned_ids(graph.step(dropped)));
  std::map<uint32_t, pb::Transformation> mended;
  for (const uint32_t index : kept) {
    const pb::Transformation& step = graph.step(index);
    if (index != dropped && apply_step(without, step)) {
      std::optional<pb::Transformation> other;
      // A donated function names too much for any stand-in to fit.
      if (!step.has_add_function()) {
        other = mender.apply_near(step);
        if (!other && reach == Reach::Anywhere) other = mender.apply_elsewhere(step);
      }
      if (!other && includes(roots, {index})) return false;
      if (other) mended.emplace(index, std::move(*other));
    }
    apply_step(with, step);
  }
  for (auto& [index, step] : mended) graph.replace(index, std::move(step));
  return true;
}

}  // namespace morph
