#pragma once

#include <utility>

#include "edit/declarations/lookup.h"
#include "kinds/kind.h"
#include "kinds/sampler.h"
#include "spirv/features.h"

namespace morph {

class Donors;

struct ProposerOptions {
  // Also propose steps that Vulkan allows but that can change the bits of a float.
  bool inexact_floats = false;
  // WGSL has no operations that mix signed and unsigned operands.
  bool mix_signedness = true;
  // spirv-fuzz must be able to replay the log to the same module.
  bool classic = false;
  // Null for none.
  const Donors* donors = nullptr;
  Features features;
};

// Takes the step's content. Defined for every kind in kinds.def.
template <typename Step>
pb::Transformation as_transformation(Step& step);

// What a kind's propose function works with. Steps go through the same check as in replay, and apply at once.
class Proposer : public Sampler {
 public:
  // Appends to `log` until it has `max_steps` steps.
  Proposer(State& edited, Random& source, Log& log, const ProposerOptions& chosen, uint32_t max_steps,
           uint32_t max_size);

  // Whether it applied. `step` is left empty.
  template <typename Step>
  bool submit(Step& step) {
    return submit_step(as_transformation(step));
  }

  Id fresh() { return next_id_++; }
  Ids fresh(size_t count);

  // Whether the module may still grow by that many instructions. A kind that copies code asks first.
  bool has_room(size_t instructions) const { return module.size() + instructions <= max_size_; }
  // Whether the function may gain blocks. Each change of control flow costs time in proportion to their number.
  bool has_room_for_blocks(Function function, size_t blocks = 1) const;
  bool has_steps_left(size_t steps = 1) const {
    return static_cast<size_t>(log_.transformation_size()) + steps <= max_steps_;
  }
  // Whether a step that can change the bits of this float value may be proposed.
  bool may_be_inexact(Inst value) const;

  // Runs one proposer, and takes back the ids that it drew if no step came of them.
  void run(void (*propose)(Proposer&));

  // Each finds a declaration, or submits the steps that add it. 0 if that is refused; 0 as an argument gives 0.
  Id need_bool_type();
  Id need_int_type(uint32_t width, bool is_signed);
  Id need_float_type(uint32_t width);
  // One lane gives the component itself.
  Id need_vector_type(Id component, uint32_t lanes);
  Id need_matrix_type(Id column, uint32_t columns);
  Id need_array_type(Id element, uint32_t length);
  Id need_struct_type(const Ids& members);
  Id need_pointer_type(Word storage_class, Id pointee);
  Id need_function_type(Id result, const Ids& parameters);
  Id need_scalar(Id type, uint64_t bits, Relevance relevance = Relevance::Relevant);
  Id need_bool(bool value, Relevance relevance = Relevance::Relevant);
  // A 32-bit integer.
  Id need_int(uint32_t value, bool is_signed, Relevance relevance = Relevance::Relevant);
  Id need_composite(Id type, const Ids& parts, Relevance relevance = Relevance::Relevant);
  // These two add what find_splat() and find_zero() look for.
  Id need_splat(Id type, uint64_t bits, Relevance relevance = Relevance::Relevant);
  Id need_zero(Id type, Relevance relevance = Relevance::Relevant);
  Id need_null(Id type);
  Id need_undef(Id type);

  const ProposerOptions& options;

 private:
  bool submit_step(pb::Transformation step);
  template <typename Step>
  Id declare(Step& step);

  State& edited_;
  Log& log_;
  uint32_t max_steps_;
  uint32_t max_size_;
  Id next_id_;
  // By function index: the blocks that each had at the start.
  std::vector<uint32_t> original_blocks_;
};

}  // namespace morph
