#include "invent/statements/statements.h"

#include <algorithm>

#include "invent/flow/constructs.h"
#include "invent/memory/images.h"
#include "invent/memory/variables.h"
#include "invent/operations/apply.h"
#include "invent/operations/composites.h"
#include "invent/operations/operands.h"
#include "invent/stages/stage.h"
#include "invent/statements/collectives.h"
#include "invent/statements/debug_info.h"
#include "invent/statements/observe.h"
#include "invent/statements/products.h"
#include "invent/statements/ray_queries.h"
#include "invent/statements/special_floats.h"

namespace morph::invent {
namespace {

struct Producer {
  Value* (*make)(Program&, const Type*, Trust);
  uint32_t weight;
};

// Operations come first.
constexpr auto kProducers = std::to_array<Producer>({{operation_giving, 110},
                                                     {load_giving, 12},
                                                     {sample_giving, 14},
                                                     {construct, 26},
                                                     {extract, 22},
                                                     {insert, 12},
                                                     {insert_all, 3},
                                                     {shuffle, 26},
                                                     {select, 12},
                                                     {bitcast, 16},
                                                     {copy_object, 2}});

// Moves scalars to or from the type of a recent value.
bool add_movement(Program& program) {
  Random& random = program.random;
  const Type* type = draw_type(program);
  if (!type->is_scalar() && random.percent(35)) {
    const Trust trust = random.coin() ? Trust::Loose : Trust::Opaque;
    return extract(program, random.pick(type->parts), trust) != nullptr;
  }
  if (type->is_scalar() && random.coin()) type = program.numeric(type->element(), draw_vector_lanes(program));
  const size_t row = std::max<size_t>(program.tables->producers.draw(random), 1);
  return kProducers[row].make(program, type, Trust::Opaque) != nullptr;
}

bool add_stage_statement(Program& program) { return row_of(program.policy.stage).add_statement(program); }
bool has_own_statement(const Program& program) { return row_of(program.policy.stage).add_statement != nullptr; }
bool is_compute(const Program& program) { return program.is(Stage::Compute); }
bool is_fragment(const Program& program) { return program.is(Stage::Fragment); }

struct Statement {
  enum class Sort : uint8_t { Plain, Collective, Construct };

  bool (*add)(Program&);
  uint32_t weight;
  Sort sort = Sort::Plain;
  std::optional<Feature> feature = std::nullopt;
  bool (*suits_stage)(const Program&) = nullptr;
};

constexpr auto kStatements = [] {
  using enum Statement::Sort;
  using enum Feature;
  return std::to_array<Statement>({
      {[](Program& program) { return add_operation(program) != nullptr; }, 260},
      {add_movement, 70},
      {add_built_in, 6},
      {add_stage_statement, 16, Plain, std::nullopt, has_own_statement},
      {add_local_variable, 8},
      {add_global_variable, 7},
      {add_load, 12},
      {add_store, 22},
      {add_copy, 4},
      {add_selected_pointer, 12, Plain, VariablePointersStorageBuffer},
      {add_stepped_pointer, 5, Plain, VariablePointersStorageBuffer},
      {add_addressed_variable, 10, Plain, PhysicalStorageBufferAddresses},
      {add_untyped_load, 8, Plain, UntypedPointers},
      {add_workgroup_alias, 8, Plain, WorkgroupMemoryExplicitLayoutKHR},
      {add_integer_dot_product, 12, Plain, DotProduct},
      {add_matrix_product, 20, Collective, CooperativeMatrices},
      {add_special_floats, 16, Plain, SignedZeroInfNanPreserve, writes_buffers},
      {add_atomic, 18, Plain, Atomics, writes_buffers},
      {add_shared_counter, 3, Plain, Atomics, writes_buffers},
      {add_texture_access, 34, Collective, Textures},
      {add_image_read, 12, Plain, StorageImages},
      {add_image_write, 10, Plain, StorageImages, writes_buffers},
      {add_exchange, 10, Collective, Barriers, has_workgroups},
      {add_subgroup_operation, 24, Collective, std::nullopt, is_compute},
      {add_derivative, 14, Collective, Derivatives, is_fragment},
      {add_derivative, 14, Collective, ComputeDerivativeGroupLinearNV, is_compute},
      {add_quad_operation, 14, Collective, GroupNonUniformQuad, is_fragment},
      {add_ray_query, 8, Construct, RayQueryKHR},
      {add_selection, 26, Construct},
      {add_conditional_exit, 10, Construct},
      {add_switch, 8, Construct, Switches},
      {add_loop, 16, Construct},
      {add_breakable_block, 4, Construct},
      {add_call, 12, Construct},
  });
}();

// A shader has most rows at their usual weight, and lacks or favours the others.
uint32_t swarmed(Random& random, uint32_t weight) { return weight * random.pick({0U, 1U, 2U, 2U, 2U, 2U, 2U, 6U}); }

bool has_many_unseen(const Program& program) {
  constexpr size_t kManyUnseen = 14;
  size_t count = 0;
  const std::vector<Value*>& pool = program.function.pool;
  for (auto at = pool.rbegin(); at != pool.rend() && (*at)->scope == program.flow.scope; ++at)
    count += (*at)->is_unseen;
  return count >= kManyUnseen;
}

void add_from(Program& program, const Weights& weights, uint32_t budget) {
  const uint32_t end = std::min(program.spent + budget, program.policy.instructions);
  while (program.spent < end) {
    const bool is_dead = program.flow.is_dead;
    describe_line(program);
    kStatements[weights.draw(program.random)].add(program);
    if (has_many_unseen(program)) observe_unseen(program, 3);
    // Nothing that it computes could show a fault.
    if (is_dead) return;
  }
}

}  // namespace

Tables::Tables(Program& program) : operations(draw_operation_weights(program)) {
  const Policy& policy = program.policy;
  for (const Producer& row : kProducers) {
    producers.add(producers.total() == 0 ? 2 * row.weight : swarmed(program.random, row.weight));
  }
  for (const Statement& row : kStatements) {
    const bool is_possible = (!row.feature || policy.has(*row.feature)) &&
                             (row.suits_stage == nullptr || row.suits_stage(program)) &&
                             (row.add != add_subgroup_operation || has_subgroup_operations(policy));
    const bool keeps_weight = statements.total() == 0 || row.feature || row.add == add_stage_statement;
    const uint32_t weight = !is_possible ? 0 : keeps_weight ? 2 * row.weight : swarmed(program.random, row.weight);
    statements.add(weight);
    plain_statements.add(row.sort == Statement::Sort::Construct ? 0 : weight);
    has_collectives |= weight != 0 && row.sort == Statement::Sort::Collective;
  }
}

Value* produce(Program& program, const Type* type, Trust trust) {
  // Most of them refuse a type at once.
  constexpr uint32_t kDraws = 3;
  const uint32_t spent = program.spent;
  for (uint32_t draw = 0; draw < kDraws && program.spent == spent; ++draw) {
    if (Value* value = kProducers[program.tables->producers.draw(program.random)].make(program, type, trust))
      return value;
  }
  return nullptr;
}

void add_statements(Program& program, uint32_t budget) {
  const bool may_nest = program.flow.depth < program.policy.nesting && !program.flow.is_dead;
  add_from(program, may_nest ? program.tables->statements : program.tables->plain_statements, budget);
}

void add_plain_statements(Program& program, uint32_t budget) {
  add_from(program, program.tables->plain_statements, budget);
}

}  // namespace morph::invent
