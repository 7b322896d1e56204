#include <fmt/format.h>

#include <utility>

#include "ir/constants.h"
#include "ir/opcodes.h"
#include "run/interpreter/openness.h"
#include "run/interpreter/sightings.h"
#include "run/interpreter/stage_run.h"

// Functions, blocks, branches and phis. An operation that transfers control holds its targets in b and c.
namespace morph::run::interpreter {
namespace {

// Gives whether to take another way than the value says.
bool obey_condition(const Op& op, Invocation& self, Mark mark) {
  if (is_inexact(mark)) take_inexact_branch(op, self, cause_of(mark));
  if (!self.is_poisoned_by(op, mark, "a branch")) return false;
  self.machine.trace.has_undefined_branch = true;
  return self.machine.options.flips_undefined_branches;
}

const Op* jump(const Op& op, Invocation& self) { return self.ops + op.b; }

const Op* branch(const Op& op, Invocation& self) {
  const Cell& condition = self.cells[op.a];
  const bool flips = is_doubtful(condition.mark) && obey_condition(op, self, condition.mark);
  return self.ops + ((condition.bits != 0) != flips ? op.b : op.c);
}

const Op* switch_case(const Op& op, Invocation& self) {
  return self.cells[op.a].bits == self.cells[op.d].bits ? self.ops + op.b : &op + 1;
}

// d operations that each test a case follow it, and then the jump to the default.
const Op* obey_selector(const Op& op, Invocation& self) {
  const Cell& selector = self.cells[op.a];
  if (!is_doubtful(selector.mark) || !obey_condition(op, self, selector.mark) || op.d == 0) return &op + 1;
  const std::span cases(&op + 1, op.d);
  const bool has_case =
      std::ranges::any_of(cases, [&](const Op& at) { return self.cells[at.d].bits == selector.bits; });
  return has_case ? &op + 1 + op.d : self.ops + cases[0].b;
}

void push_level(Invocation& self, Level level) {
  ++self.levels.back().events;
  level.outer = self.levels.back().hash();
  self.levels.push_back(level);
}

// d is a cell that says whether the callee is running.
const Op* call(const Op& op, Invocation& self) {
  if (std::exchange(self.cells[op.d].bits, self.serial) == self.serial) self.machine.stop(Cause::Recursion, op.origin);
  push_level(self, {.call = &op});
  return self.ops + op.b;
}

// a is the function.
const Op* return_to_caller(const Op& op, Invocation& self) {
  arrive_at(self, op.a);
  while (self.levels.back().call == nullptr) self.levels.pop_back();
  const Op* caller = self.levels.back().call;
  self.levels.pop_back();
  self.cells[caller->d].bits = 0;
  return caller + 1;
}

const Op* end_invocation(const Op& /*op*/, Invocation& /*self*/) { return nullptr; }

const Op* kill_invocation(const Op& /*op*/, Invocation& self) {
  self.is_killed = true;
  return nullptr;
}

const Op* reach_unreachable(const Op& op, Invocation& self) { self.machine.stop(Cause::Unreachable, op.origin); }

const Op* enter_selection(const Op& op, Invocation& self) {
  push_level(self, {.merge = op.a, .phase = op.d, .is_switch = op.variant != 0});
  return &op + 1;
}

void next_phase(Level& loop) {
  ++loop.phase;
  loop.events = 0;
}

const Op* count_iteration(const Op& op, Invocation& self) {
  ++self.iterations;
  return &op + 1;
}

const Op* enter_loop(const Op& op, Invocation& self) {
  ++self.iterations;
  if (self.levels.back().merge == op.a) {
    next_phase(self.levels.back());
  } else {
    push_level(self, {.merge = op.a, .continue_target = op.d});
  }
  return &op + 1;
}

const Op* arrive(const Op& op, Invocation& self) {
  arrive_at(self, op.a);
  return &op + 1;
}

// At a merge block or a continue target: leaves the constructs that end here. The variant is 1 if it is both, so that
// more than one may end.
const Op* reconverge(const Op& op, Invocation& self) {
  arrive_at(self, op.a);
  for (size_t depth = self.levels.size() - 1; self.levels[depth].call == nullptr; --depth) {
    if (self.levels[depth].merge == op.a) {
      self.levels.resize(depth);
      if (op.variant == 0) break;
    } else if (self.levels[depth].continue_target == op.a) {
      self.levels.resize(depth + 1);
      next_phase(self.levels.back());
      break;
    }
  }
  return &op + 1;
}

Id incoming_value(Inst phi, Id predecessor) {
  for (uint32_t word = 0; word < phi.size(); word += 2) {
    if (phi[word + 1] == predecessor) return phi[word];
  }
  throw Lacking{"a value for a phi"};
}

Inst next_phi(Inst inst) {
  do inst = inst.next();
  while (inst.is(spv::OpExtInst) && is_debug_info(inst));
  return inst.is(spv::OpPhi) ? inst : Inst();
}

ptrdiff_t constructs_ending_at(Block block) {
  const Chain<Use> uses = block.module().uses(block.id());
  return std::count_if(uses.begin(), uses.end(), [](Use use) { return is_merge(use.inst()); });
}

class FunctionDecoder {
 public:
  explicit FunctionDecoder(Decoder& decoder)
      : decoder_(decoder), module_(decoder.module), ops_(decoder.program.ops), addresses_(module_.bound()) {}

  void decode_from(Function entry) {
    decoder_.begin(entry.inst());
    emit_call(entry);
    emit_plain(end_invocation);
    while (!queue_.empty()) {
      const Function function = queue_.back();
      queue_.pop_back();
      decode_function(function);
    }
    for (const uint32_t index : transfers_) {
      ops_[index].b = addresses_[ops_[index].b];
      ops_[index].c = addresses_[ops_[index].c];
    }
  }

 private:
  // A label is an id of a block or a function, or one made for an edge.
  using Label = uint32_t;

  uint32_t here() const { return static_cast<uint32_t>(ops_.size()); }

  Op& emit_plain(Handler handler, uint32_t a = 0, uint32_t d = 0) {
    return ops_.emplace_back(Op{.run = handler, .a = a, .d = d, .origin = decoder_.source.origin});
  }

  Op& emit_transfer(Handler handler, Label first, Label second = 0) {
    transfers_.push_back(here());
    Op& op = emit_plain(handler);
    op.b = first;
    op.c = second;
    return op;
  }

  template <typename Decode>
  void or_else_stop(Inst inst, Decode decode) {
    try {
      decode();
    } catch (const Lacking& lacking) {
      decoder_.emit_stop(Cause::NotModelled, fmt::format("the interpreter lacks {} at {}", lacking.what,
                                                         decoder_.machine.describe(inst.index())));
    }
  }

  void finish_value(Inst value) {
    if (decoder_.info(value.id()).is_relaxed) decoder_.emit_relax(decoder_.cell_of(value.id()), value.type_id());
    decoder_.emit_claims(value.id());
    emit_sighting(decoder_, value);
  }

  void decode_function(Function function) {
    addresses_[function.id()] = here();
    for (const Inst parameter : function.parameters()) or_else_stop(parameter, [&] { finish_value(parameter); });
    for (const Block block : function.blocks()) decode_block(block);
  }

  void decode_block(Block block) {
    addresses_[block.id()] = here();
    if (decoder_.is_claimed_dead(block.id())) {
      decoder_.emit_stop(Cause::BrokenFact, fmt::format("block %{} is claimed to be dead, but is entered", block.id()));
    }
    emit_sighting(decoder_, block.label());
    if (const auto ends = constructs_ending_at(block)) {
      emit_plain(decoder_.tracks_constructs ? reconverge : arrive, block.id()).variant = ends > 1 ? 1 : 0;
    }
    for (const Inst inst : block.insts()) {
      if (inst.is(spv::OpNop, spv::OpSelectionMerge) || (inst.is(spv::OpExtInst) && is_debug_info(inst))) continue;
      or_else_stop(inst, [&] {
        decoder_.begin(inst);
        decode_inst(inst);
        if (inst.type_id() != 0) finish_value(inst);
      });
    }
  }

  void decode_inst(Inst inst) {
    switch (inst.opcode()) {
      case spv::OpPhi:
        return;
      case spv::OpVariable:
        return decode_own_variable(decoder_);
      case spv::OpLoopMerge:
        emit_plain(decoder_.tracks_constructs ? enter_loop : count_iteration, inst[0], inst[1]);
        return;
      case spv::OpBranch:
        return emit_edge(inst.block(), inst[0], /*may_fall_through=*/true);
      case spv::OpBranchConditional:
      case spv::OpSwitch:
        return decode_choice(inst);
      case spv::OpFunctionCall:
        return decode_call(inst);
      case spv::OpReturnValue:
        copy_value(decoder_.cell_of(inst.function().id()), inst[0]);
        [[fallthrough]];
      case spv::OpReturn:
        emit_plain(return_to_caller, inst.function().id());
        return;
      case spv::OpKill:
      case spv::OpTerminateInvocation:
        emit_plain(kill_invocation);
        return;
      case spv::OpUnreachable:
        emit_plain(reach_unreachable);
        return;
      default:
        if (!decoder_.machine.stage->decode(decoder_)) decoder_.decode_operation();
    }
  }

  void copy_value(uint32_t to, Id value) {
    decoder_.emit_copy(to, decoder_.cell_of(value), decoder_.cell_count(decoder_.type_of(value)));
  }

  void emit_call(Function callee) {
    if (!callee.entry()) throw Lacking{"the body of an imported function"};
    const auto [entry, is_new] = running_cells_.try_emplace(callee.id());
    if (is_new) {
      entry->second = decoder_.allocate(1);
      queue_.push_back(callee);
    }
    emit_transfer(call, callee.id()).d = entry->second;
  }

  // A function's id names the cells that it returns its value in.
  void decode_call(Inst inst) {
    const Function callee = module_.function(inst[0]);
    uint32_t word = 1;
    for (const Inst parameter : callee.parameters()) copy_value(decoder_.cell_of(parameter.id()), inst[word++]);
    emit_call(callee);
    copy_value(decoder_.source.result, callee.id());
    decoder_.info(inst.id()).is_relaxed |= decoder_.info(callee.id()).is_relaxed;
  }

  bool opens_selection(Block block) const {
    return decoder_.tracks_constructs && block.merge().is(spv::OpSelectionMerge);
  }

  // An edge with work to do gets code of its own, after the branch.
  Label edge_label(Block from, Id target) {
    if (!opens_selection(from) && !next_phi(module_.def(target))) return target;
    edges_.emplace_back(static_cast<Label>(addresses_.size()), target);
    addresses_.push_back(0);
    return edges_.back().first;
  }

  void decode_choice(Inst inst) {
    const Block from = inst.block();
    const uint32_t selector = decoder_.cell_of(inst[0]);
    edges_.clear();
    if (inst.is(spv::OpBranchConditional)) {
      const Label if_true = edge_label(from, inst[1]);
      emit_transfer(branch, if_true, edge_label(from, inst[2])).a = selector;
    } else {
      const uint32_t width = decoder_.shape_of(inst[0]).width;
      const uint32_t literal_words = width > 32 ? 2 : 1;
      emit_plain(obey_selector, selector, (inst.size() - 2) / (literal_words + 1));
      for (uint32_t word = 2; word < inst.size(); word += literal_words + 1) {
        const uint32_t literal =
            decoder_.allocate(1, {(uint64_t{inst[word + 1]} << 32 | inst[word]) & width_mask(width)});
        Op& op = emit_transfer(switch_case, edge_label(from, inst[word + literal_words]));
        op.a = selector;
        op.d = literal;
      }
      emit_transfer(jump, edge_label(from, inst[1]));
    }
    for (const std::pair<Label, Id>& edge : edges_) {
      addresses_[edge.first] = here();
      or_else_stop(inst, [&] { emit_edge(from, edge.second, /*may_fall_through=*/false); });
    }
  }

  void emit_edge(Block from, Id target, bool may_fall_through) {
    if (opens_selection(from)) {
      emit_plain(enter_selection, from.merge()[0], target).variant = from.terminator().is(spv::OpSwitch) ? 1 : 0;
    }
    emit_phi_copies(from.id(), module_.block(target));
    if (!may_fall_through || from.next().id() != target) emit_transfer(jump, target);
  }

  // Phis take their values all at once, so one that another reads is saved first.
  void emit_phi_copies(Id from, Block to) {
    sources_.clear();
    for (Inst phi = next_phi(to.label()); phi; phi = next_phi(phi)) {
      const Inst value = module_.def(incoming_value(phi, from));
      const bool is_overwritten = value.is(spv::OpPhi) && value.block() == to;
      sources_.push_back(is_overwritten ? decoder_.allocate(decoder_.cell_count(phi.type_id()))
                                        : decoder_.cell_of(value.id()));
      if (is_overwritten) copy_value(sources_.back(), value.id());
    }
    size_t index = 0;
    for (Inst phi = next_phi(to.label()); phi; phi = next_phi(phi)) {
      decoder_.emit_copy(decoder_.cell_of(phi.id()), sources_[index++], decoder_.cell_count(phi.type_id()));
    }
  }

  Decoder& decoder_;
  const Module& module_;
  std::vector<Op>& ops_;
  // By label.
  std::vector<uint32_t> addresses_;
  // The operations whose targets are still labels.
  std::vector<uint32_t> transfers_;
  std::vector<Function> queue_;
  // By function.
  std::unordered_map<Id, uint32_t> running_cells_;
  std::vector<std::pair<Label, Id>> edges_;
  std::vector<uint32_t> sources_;
};

}  // namespace

bool ends_construct(Block block) { return constructs_ending_at(block) != 0; }

void decode_functions(Decoder& decoder, Function entry) { FunctionDecoder(decoder).decode_from(entry); }

}  // namespace morph::run::interpreter
