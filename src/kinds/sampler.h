#pragma once

#include <functional>
#include <initializer_list>
#include <unordered_map>
#include <vector>

#include "base/random.h"
#include "edit/state.h"

namespace morph {

// Picks places and values at random, in constant time: it samples and rejects, and never lists candidates.
// Every method gives nothing after a few misses. Live code and what was just changed are favoured.
class Sampler {
 public:
  using Filter = std::function<bool(Inst)>;

  Sampler(const State& sampled, Random& source);

  // An instruction in a block, other than a label.
  Inst any_inst(const Filter& accept = nullptr);
  // Also finds globals, labels, functions and parameters.
  Inst any_inst(std::initializer_list<spv::Op> opcodes, const Filter& accept = nullptr);
  // One before which an ordinary instruction may go, in a reachable block.
  Inst any_site();
  // Such a site at which `def` is available.
  Inst site_after(Inst def);
  Block any_block();
  Block any_dead_block();
  // One with a body.
  Function any_function();
  Type any_type(const Filter& accept);
  // A material type of modest size.
  Type any_material_type();
  Use any_use(Id id);

  // These give values that are available before `site`, and never a sampled image or a null or undefined pointer.
  Inst any_value(Inst site, const Filter& accept = nullptr);
  Inst any_pointer(Inst site, const Filter& accept = nullptr);
  Inst value_of_type(Inst site, Id type, const Filter& accept = nullptr);

  const State& state;
  const Module& module;
  const Facts& facts;
  Random& random;

 protected:
  // Takes in what the last step changed.
  void note_changes();

 private:
  using Pool = std::vector<InstHandle>;
  struct Scope {
    Pool values;
    Pool pointers;
  };
  struct Filed {
    FunctionHandle function{};
    Id type = 0;
    spv::Op opcode = spv::OpMax;
  };

  void file(Inst inst);
  Inst draw(const Pool& pool) { return pool.empty() ? Inst() : Inst(&module, random.pick(pool)); }
  Inst draw_recent();
  Inst nearby(Inst site);
  bool passed_over_as_dead(Inst inst);
  bool usable(Inst value, Inst site, const Filter& accept) const;
  Scope& scope(Function function);

  std::unordered_map<uint32_t, Pool> by_opcode_;
  // By function and type. Globals are under no function.
  std::unordered_map<uint64_t, Pool> by_type_;
  std::vector<Scope> scopes_;
  Pool types_;
  Pool body_;
  Pool recent_;
  // By instruction index: how it was last filed, so that it is not filed twice.
  std::vector<Filed> filed_;
};

}  // namespace morph
