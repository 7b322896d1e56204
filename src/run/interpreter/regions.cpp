#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/annotations.h"
#include "ir/opcodes.h"
#include "run/interpreter/memory.h"
#include "run/interpreter/openness.h"

// Finds where the paths from a branch join, and what the code before that can write.
namespace morph::run::interpreter {
namespace {

bool leaves_function(Block block) { return is_return(block.terminator()) || ends_invocation(block.terminator()); }

bool only_reads_or_passes_pointers(Inst inst) {
  return is_access_chain(inst) || is_untyped_chain(inst.opcode()) || is_debug_info(inst) ||
         inst.is(spv::OpLoad, spv::OpAtomicLoad, spv::OpCopyObject, spv::OpPhi, spv::OpSelect, spv::OpReturnValue,
                 spv::OpVariable, spv::OpArrayLength, spv::OpImageTexelPointer, spv::OpPtrEqual, spv::OpPtrNotEqual,
                 spv::OpPtrDiff);
}

bool calls_pipeline(Inst inst) {
  return inst.is(spv::OpEmitVertex, spv::OpEmitStreamVertex, spv::OpEndPrimitive, spv::OpEndStreamPrimitive,
                 spv::OpSetMeshOutputsEXT, spv::OpTraceRayKHR, spv::OpTraceNV, spv::OpExecuteCallableKHR,
                 spv::OpExecuteCallableNV, spv::OpReportIntersectionKHR, spv::OpIgnoreIntersectionNV,
                 spv::OpTerminateRayNV);
}

class RegionFinder {
 public:
  explicit RegionFinder(Decoder& decoder) : decoder_(decoder), module_(decoder.module) {}

  Region after(Block branch) {
    const Block join = join_after(branch);
    region_.join = join ? join.id() : branch.function().id();
    for (const Block block : blocks_from(successors(branch), join)) {
      for (const Inst inst : block.insts()) {
        add_value(inst);
        add_effects(inst);
      }
    }
    for (const Inst phi : join ? join.phis() : std::vector<Inst>()) add_value(phi);
    if (!join) add_value(branch.function().inst());
    while (!callees_.empty()) {
      const Function callee = callees_.back();
      callees_.pop_back();
      for (const Block block : blocks_from({callee.entry()}, {})) {
        for (const Inst inst : block.insts()) add_effects(inst);
      }
    }
    while (!targets_.empty()) {
      const Id target = targets_.back();
      targets_.pop_back();
      trace_target(module_.def(target));
    }
    return std::move(region_);
  }

 private:
  std::vector<Block> successors(Block block) const {
    std::vector<Block> live = block.successors();
    std::erase_if(live, [&](Block next) { return decoder_.is_claimed_dead(next.id()); });
    return live;
  }

  std::vector<Block> blocks_from(const std::vector<Block>& starts, Block stop) const {
    std::unordered_set<uint32_t> seen = {stop.index()};
    std::vector<Block> blocks;
    const auto add = [&](Block block) {
      if (block && seen.insert(block.index()).second) blocks.push_back(block);
    };
    std::ranges::for_each(starts, add);
    for (size_t at = 0; at < blocks.size(); ++at) std::ranges::for_each(successors(blocks[at]), add);
    return blocks;
  }

  // Empty if there is none.
  std::vector<Block> way_out(Block start) const {
    std::unordered_map<uint32_t, Block> came_from = {{start.index(), Block()}};
    std::vector<Block> queue = {start};
    for (size_t at = 0; at < queue.size(); ++at) {
      for (const Block next : successors(queue[at])) {
        if (came_from.emplace(next.index(), queue[at]).second) queue.push_back(next);
      }
      if (!leaves_function(queue[at])) continue;
      std::vector<Block> path;
      for (Block block = queue[at]; block; block = came_from[block.index()]) path.push_back(block);
      return {path.rbegin(), path.rend()};
    }
    return {};
  }

  // A block that every path passes lies on any one way out, where no detour from earlier on reaches past it.
  Block join_after(Block branch) const {
    const std::vector<Block> path = way_out(branch);
    std::unordered_map<uint32_t, size_t> place;
    for (size_t at = 0; at < path.size(); ++at) place[path[at].index()] = at;
    size_t farthest = 0;
    for (size_t at = 0; at < path.size(); ++at) {
      if (at != 0 && at == farthest && ends_construct(path[at])) return path[at];
      for (std::vector<Block> pending = {path[at]}; !pending.empty();) {
        const Block block = pending.back();
        pending.pop_back();
        if (leaves_function(block)) return {};
        for (const Block next : successors(block)) {
          const auto [entry, is_detour] = place.emplace(next.index(), 0);
          farthest = std::max(farthest, entry->second);
          if (is_detour) pending.push_back(next);
        }
      }
    }
    return {};
  }

  void add(Space space, uint64_t begin, uint64_t size) {
    region_.written[static_cast<size_t>(space)].push_back({begin, begin + size});
  }

  void add_value(Inst inst) {
    const IdInfo& known = decoder_.info(inst.id());
    if (inst.type_id() == 0 || known.place == 0 || known.is_fixed) return;
    add(Space::Own, known.place, decoder_.shape(inst.type_id()).cells);
  }

  void add_target(Id target) {
    if (seen_.insert(target).second) targets_.push_back(target);
  }

  void add_effects(Inst inst) {
    if (ends_invocation(inst) || calls_pipeline(inst) || inst.is(spv::OpDemoteToHelperInvocation) ||
        decoder_.waits_for_others(inst.opcode())) {
      region_.is_boundless = true;
    } else if (inst.is(spv::OpFunctionCall)) {
      if (seen_.insert(inst[0]).second) callees_.push_back(module_.function(inst[0]));
    } else if (inst.is(spv::OpStore, spv::OpCopyMemory, spv::OpImageWrite)) {
      add_target(inst[0]);
    } else if (!only_reads_or_passes_pointers(inst)) {
      for (uint32_t word = 0; word < inst.size(); ++word) {
        if (inst.is_id(word) && storage_class_of(inst.def(word)) != spv::StorageClassMax) add_target(inst[word]);
      }
    }
  }

  // A pointer or an image.
  void trace_target(Inst target) {
    const IdInfo& known = decoder_.info(target.id());
    const bool is_handle = target.type().storage_class() == spv::StorageClassUniformConstant;
    if (storage_class_of(target) == spv::StorageClassPhysicalStorageBuffer) {
      add(Space::Buffer, 0, decoder_.machine.address_starts.size() * kMemoryStride);
    } else if (known.fixed_target != 0) {
      const Type pointee = target.type().pointee();
      const uint32_t cells = is_handle ? std::max(known.descriptors, 1U) : decoder_.shape(pointee.id()).cells;
      if (!is_handle) return add(Space::Own, known.fixed_target, cells);
      for (const Cell& image : std::span(decoder_.program.cells).subspan(known.fixed_target, cells)) {
        if (!is_undefined(image.mark)) add(Space::Buffer, image.bits, kMemoryStride);
      }
    } else if (is_any_variable(target)) {
      add_shared(target, std::nullopt);
    } else if (is_untyped_chain(target.opcode())) {
      add_target(target[1]);
    } else if (target.is(spv::OpAccessChain, spv::OpInBoundsAccessChain) && target.def(0).is_global()) {
      if (decoder_.info(target[0]).fixed_target != 0 || !target.def(0).is(spv::OpVariable))
        return add_target(target[0]);
      add_shared(target.def(0), target.size() > 1 ? decoder_.known_bits(target[1]) : std::nullopt);
    } else if (target.is(spv::OpAccessChain, spv::OpInBoundsAccessChain, spv::OpCopyObject, spv::OpImageTexelPointer) ||
               (target.is(spv::OpLoad) && target.def(0).type().storage_class() == spv::StorageClassUniformConstant)) {
      add_target(target[0]);
    } else if (target.is(spv::OpSelect, spv::OpPhi)) {
      const bool is_phi = target.is(spv::OpPhi);
      for (uint32_t word = is_phi ? 0 : 1; word < target.size(); word += is_phi ? 2 : 1) add_target(target[word]);
    } else if (target.is(spv::OpFunctionParameter)) {
      add_arguments(target);
    } else if (!target.is(spv::OpConstantNull, spv::OpUndef)) {
      region_.is_boundless = true;
    }
  }

  void add_arguments(Inst parameter) {
    const std::vector<Inst> parameters = parameter.function().parameters();
    const auto index = static_cast<size_t>(std::ranges::find(parameters, parameter) - parameters.begin());
    for (const Use use : module_.uses(parameter.function().id())) {
      const Inst call = use.inst();
      if (call.is(spv::OpFunctionCall) && !decoder_.is_claimed_dead(call.block().id())) add_target(call[index + 1]);
    }
  }

  void add_shared(Inst variable, std::optional<uint64_t> first_index) {
    const IdInfo& known = decoder_.info(variable.id());
    const Cell pointer = decoder_.program.cells[known.place];
    // One in a function that never runs, or that the interpreter lacks.
    if (known.place == 0 || is_undefined(pointer.mark)) return;
    const Type pointee = data_type_of(variable);
    if (space_of(decoder_, variable.id()) == Space::Workgroup) {
      return add(Space::Workgroup, pointer.bits, decoder_.shape(pointee.id()).cells);
    }
    const Extent part = pointee.is_struct() && first_index ? member_extent(pointee, offset_of(*first_index))
                                                           : Extent{0, std::max(known.descriptors, 1U) * kMemoryStride};
    add(Space::Buffer, pointer.bits + part.begin, part.end - part.begin);
  }

  Decoder& decoder_;
  const Module& module_;
  Region region_;
  std::unordered_set<Id> seen_;
  std::vector<Function> callees_;
  Ids targets_;
};

}  // namespace

const Region& Regions::after(uint32_t branch_origin) {
  const auto [entry, is_new] = found_.try_emplace(branch_origin);
  if (is_new) entry->second = RegionFinder(decoder_).after(Inst(&decoder_.module, InstHandle{branch_origin}).block());
  return entry->second;
}

}  // namespace morph::run::interpreter
