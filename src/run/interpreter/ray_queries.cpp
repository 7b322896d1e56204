#include "run/interpreter/intersections.h"
#include "run/interpreter/openness.h"

// Ray queries on the scene of inputs/scene.h. The pointer to the query is in a, and the variant is the opcode.
namespace morph::run::interpreter {
namespace {

// An opcode that the oldest headers that we build with lack.
constexpr Word kGetTriangleVertexPositions = 5340;

// The cells of a query. Primitives are numbered from 1, and 0 is none.
enum QueryCell : uint8_t {
  kFlags,
  kMask,
  kOrigin,
  kNearest = kOrigin + 3,
  kDirection,
  kFarthest = kDirection + 3,
  // The last primitive tried. Its mark says whether another device could report other candidates, or no hit.
  kTried,
  kCandidate,
  // Its mark says whether another device could commit another primitive.
  kCommitted,
  kCommittedDistance,
  kHasFinished,
};
static_assert(kHasFinished + 1 == kRayQueryCells);

class Query {
 public:
  Query(const Op& op, Invocation& self) : op_(op), self_(self), pointer_(self.cells[op.a]) {
    self.require(op, pointer_.mark, "an address");
    cells_ = self.cells + pointer_.bits;
  }

  // b is the first of the operands' cells.
  void initialise() {
    obey_address(op_, self_, Space::Own, pointer_.mark);
    std::copy_n(self_.cells + op_.b, kTried, cells_);
    std::fill(cells_ + kTried, cells_ + kRayQueryCells, Cell());
    for (const Cell& cell : std::span(cells_, kTried)) self_.require(op_, cell.mark, "a ray");
    if (!is_valid()) self_.machine.stop(Cause::Domain, op_.origin, "a ray that Vulkan does not allow");
    foresee_doubts();
  }

  void proceed() {
    begin_change(cells_[kHasFinished].bits == 0);
    cells_[kCandidate].bits = 0;
    while (cells_[kCandidate].bits == 0 && cells_[kTried].bits < kScenePrimitives.size())
      try_primitive(++cells_[kTried].bits);
    cells_[kHasFinished].bits = cells_[kCandidate].bits == 0 ? 1 : 0;
    self_.cells[op_.result] = {1 - cells_[kHasFinished].bits, 0, doubt()};
  }

  void terminate() {
    begin_change(cells_[kCandidate].bits != 0);
    cells_[kTried].bits = kScenePrimitives.size();
  }

  void confirm() {
    const uint64_t number = cells_[kCandidate].bits;
    begin_change(number != 0 && !instance_of(number).has_boxes);
    commit(number, intersect(ray(), primitive(number)).distance.cell(op_.origin));
  }

  // The distance is in b.
  void generate() {
    const uint64_t number = cells_[kCandidate].bits;
    begin_change(number != 0 && instance_of(number).has_boxes);
    self_.require(op_, self_.cells[op_.b].mark, "a ray");
    const double distance = Real(self_.cells[op_.b], 32).value;
    if (!(distance >= ray().nearest.value && distance <= limit().value)) {
      self_.machine.stop(Cause::Domain, op_.origin, "an intersection outside the ray");
    }
    commit(number, self_.cells[op_.b]);
  }

  // d is 1 for the committed intersection.
  void read() {
    Mark mark = merged(pointer_.mark, is_undefined(cells_[kFlags].mark) ? cells_[kFlags].mark : 0);
    std::vector<Cell> value = is_undefined(mark) ? std::vector<Cell>() : read_ray();
    if (value.empty() && !is_undefined(mark)) {
      value = read_intersection(cells_[op_.d != 0 ? kCommitted : kCandidate].bits);
      const bool is_type = op_.variant == spv::OpRayQueryGetIntersectionTypeKHR;
      mark = merged(doubt(), is_type || op_.d == 0 ? 0 : cells_[kCommitted].mark);
      if (value.empty()) mark = self_.fault(op_, Cause::Index, "a read of an intersection that the ray query lacks");
    }
    value.resize(op_.count);
    for (uint32_t lane = 0; lane < op_.count; ++lane) self_.cells[op_.result + lane] = depending_on(value[lane], mark);
  }

 private:
  static const ScenePrimitive& primitive(uint64_t number) { return kScenePrimitives[number - 1]; }
  static const SceneInstance& instance_of(uint64_t number) { return kSceneInstances[primitive(number).instance]; }

  bool has(Word flags) const { return (cells_[kFlags].bits & flags) != 0; }
  Real real(uint32_t cell) const { return {cells_[cell], 32}; }
  Mark doubt() const { return merged(pointer_.mark, cells_[kTried].mark); }
  Real limit() const { return cells_[kCommitted].bits != 0 ? real(kCommittedDistance) : ray().farthest; }

  Ray ray() const {
    Ray ray{{real(kOrigin), real(kOrigin + 1), real(kOrigin + 2)},
            real(kNearest),
            {real(kDirection), real(kDirection + 1), real(kDirection + 2)},
            real(kFarthest)};
    if (std::isinf(ray.farthest.value) && !is_doubtful(cells_[kFarthest].mark)) ray.farthest = Real(0x1p100, 32);
    return ray;
  }

  bool is_valid() const {
    const auto at_most_one = [&](Word flags) { return std::popcount(cells_[kFlags].bits & flags) <= 1; };
    for (uint32_t axis = 0; axis < 3; ++axis) {
      if (!std::isfinite(real(kOrigin + axis).value) || !std::isfinite(real(kDirection + axis).value)) return false;
    }
    return real(kNearest).value >= 0 && real(kNearest).value <= real(kFarthest).value &&
           at_most_one(spv::RayFlagsSkipTrianglesKHRMask | spv::RayFlagsSkipAABBsKHRMask) &&
           at_most_one(spv::RayFlagsSkipTrianglesKHRMask | spv::RayFlagsCullBackFacingTrianglesKHRMask |
                       spv::RayFlagsCullFrontFacingTrianglesKHRMask) &&
           at_most_one(spv::RayFlagsOpaqueKHRMask | spv::RayFlagsNoOpaqueKHRMask | spv::RayFlagsCullOpaqueKHRMask |
                       spv::RayFlagsCullNoOpaqueKHRMask);
  }

  bool is_opaque(uint64_t number) const {
    return has(spv::RayFlagsOpaqueKHRMask) || (instance_of(number).is_opaque && !has(spv::RayFlagsNoOpaqueKHRMask));
  }
  bool is_left_to_shader(uint64_t number) const { return instance_of(number).has_boxes || !is_opaque(number); }

  Intersection unculled(uint64_t number) const {
    const SceneInstance& instance = instance_of(number);
    if ((instance.mask & cells_[kMask].bits) == 0 ||
        has(instance.has_boxes ? spv::RayFlagsSkipAABBsKHRMask : spv::RayFlagsSkipTrianglesKHRMask) ||
        has(is_opaque(number) ? spv::RayFlagsCullOpaqueKHRMask : spv::RayFlagsCullNoOpaqueKHRMask)) {
      return {};
    }
    Intersection hit = intersect(ray(), primitive(number));
    if (!instance.has_boxes && has(hit.is_front ? spv::RayFlagsCullFrontFacingTrianglesKHRMask
                                                : spv::RayFlagsCullBackFacingTrianglesKHRMask)) {
      hit.exists = false;
    }
    return hit;
  }

  void add_doubt(QueryCell cell, Mark mark) { cells_[cell].mark = merged(cells_[cell].mark, mark); }

  // A device tries the primitives in any order.
  void foresee_doubts() {
    uint32_t hits = 0;
    bool has_candidates = false;
    add_doubt(kTried, merged(cells_[kFlags].mark, cells_[kMask].mark));
    for (uint64_t number = 1; number <= kScenePrimitives.size(); ++number) {
      const Intersection hit = unculled(number);
      add_doubt(kTried, inexact_unless(hit.is_certain, Cause::Threshold));
      hits += hit.exists ? 1 : 0;
      has_candidates |= hit.exists && is_left_to_shader(number);
    }
    if (hits <= 1 || !(has_candidates || has(spv::RayFlagsTerminateOnFirstHitKHRMask))) return;
    add_doubt(has_candidates ? kTried : kCommitted,
              inexact_unless(self_.machine.consult_device().is_interpreter, Cause::Device));
  }

  void begin_change(bool is_allowed) {
    self_.require(op_, cells_[kFlags].mark, "a ray query");
    if (!is_allowed) self_.machine.stop(Cause::Protocol, op_.origin);
    obey_address(op_, self_, Space::Own, pointer_.mark);
  }

  void commit(uint64_t number, const Cell& distance) {
    cells_[kCommitted].bits = number;
    cells_[kCommittedDistance] = distance;
    if (has(spv::RayFlagsTerminateOnFirstHitKHRMask)) cells_[kTried].bits = kScenePrimitives.size();
  }

  void try_primitive(uint64_t number) {
    Intersection hit = unculled(number);
    if (hit.exists && cells_[kCommitted].bits != 0) {
      Ray shortened = ray();
      shortened.farthest = limit();
      hit = intersect(shortened, primitive(number));
      add_doubt(is_left_to_shader(number) ? kTried : kCommitted, inexact_unless(hit.is_certain, Cause::Threshold));
    }
    if (!hit.exists) return;
    if (!is_left_to_shader(number)) return commit(number, hit.distance.cell(op_.origin));
    cells_[kCandidate].bits = number;
  }

  // Empty if the operation reads something else.
  std::vector<Cell> read_ray() const {
    // clang-format off
    switch (op_.variant) {
      case spv::OpRayQueryGetRayTMinKHR: return {cells_[kNearest]};
      case spv::OpRayQueryGetRayFlagsKHR: return {cells_[kFlags]};
      case spv::OpRayQueryGetWorldRayOriginKHR: return {cells_ + kOrigin, cells_ + kOrigin + 3};
      case spv::OpRayQueryGetWorldRayDirectionKHR: return {cells_ + kDirection, cells_ + kDirection + 3};
      default: return {};
    }
    // clang-format on
  }

  // A device may invert the transform, and apply it, with rounding.
  Cell transformed(const Real& value) const { return value.with_error((value.span + 1) * 0x1p-18).cell(op_.origin); }

  std::vector<Cell> transform(const SceneInstance& instance, double sign) const {
    std::vector<Cell> cells;
    for (uint32_t index = 0; index < 12; ++index) {
      cells.push_back(
          transformed(Real(index < 9 ? (index % 4 == 0 ? 1 : 0) : sign * instance.translation[index - 9], 32)));
    }
    return cells;
  }

  std::vector<Cell> object_vector(uint32_t first, const ScenePoint& translation) const {
    std::vector<Cell> cells;
    for (uint32_t axis = 0; axis < 3; ++axis)
      cells.push_back(transformed(real(first + axis) - Real(translation[axis], 32)));
    return cells;
  }

  std::vector<Cell> read_triangle(uint64_t number) const {
    const Intersection hit = intersect(ray(), primitive(number));
    if (op_.variant == spv::OpRayQueryGetIntersectionTKHR) return {hit.distance.cell(op_.origin)};
    if (op_.variant == spv::OpRayQueryGetIntersectionFrontFaceKHR) return {Cell{hit.is_front ? 1U : 0U}};
    if (op_.variant == spv::OpRayQueryGetIntersectionBarycentricsKHR) {
      return {hit.weights[0].cell(op_.origin), hit.weights[1].cell(op_.origin)};
    }
    std::vector<Cell> positions;
    for (uint32_t index = 0; index < 9 && op_.variant == kGetTriangleVertexPositions; ++index) {
      positions.push_back(transformed(Real(primitive(number).corners[index / 3][index % 3], 32)));
    }
    return positions;
  }

  // Empty if the intersection has no such thing.
  std::vector<Cell> read_intersection(uint64_t number) const {
    const bool is_committed = op_.d != 0;
    const bool is_type = op_.variant == spv::OpRayQueryGetIntersectionTypeKHR;
    if (number == 0) return is_type && is_committed ? std::vector<Cell>(1) : std::vector<Cell>();
    const SceneInstance& instance = instance_of(number);
    if (is_type) return {Cell{(instance.has_boxes ? 1U : 0U) + op_.d}};
    if (is_committed && op_.variant == spv::OpRayQueryGetIntersectionTKHR) return {cells_[kCommittedDistance]};
    // clang-format off
    switch (op_.variant) {
      case spv::OpRayQueryGetIntersectionInstanceCustomIndexKHR: return {Cell{instance.custom_index}};
      case spv::OpRayQueryGetIntersectionInstanceIdKHR: return {Cell{primitive(number).instance}};
      case spv::OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR: return {Cell{instance.record_offset}};
      case spv::OpRayQueryGetIntersectionGeometryIndexKHR: return std::vector<Cell>(1);
      case spv::OpRayQueryGetIntersectionPrimitiveIndexKHR: return {Cell{primitive(number).index}};
      case spv::OpRayQueryGetIntersectionObjectRayOriginKHR: return object_vector(kOrigin, instance.translation);
      case spv::OpRayQueryGetIntersectionObjectRayDirectionKHR: return object_vector(kDirection, {});
      case spv::OpRayQueryGetIntersectionObjectToWorldKHR: return transform(instance, 1);
      case spv::OpRayQueryGetIntersectionWorldToObjectKHR: return transform(instance, -1);
      case spv::OpRayQueryGetIntersectionCandidateAABBOpaqueKHR:
        return std::vector<Cell>(instance.has_boxes ? 1 : 0, Cell{is_opaque(number) ? 1U : 0U});
      default: return instance.has_boxes ? std::vector<Cell>() : read_triangle(number);
    }
    // clang-format on
  }

  const Op& op_;
  Invocation& self_;
  Cell pointer_;
  Cell* cells_ = nullptr;
};

template <void (Query::*kMember)()>
Op& emit_on_query(Decoder& decoder, uint32_t operand_count = 1) {
  const Handler handler = [](const Op& op, Invocation& self) {
    (Query(op, self).*kMember)();
    return &op + 1;
  };
  Op& op = decoder.emit(handler, operand_count);
  op.variant = static_cast<uint16_t>(decoder.source.opcode);
  return op;
}

void decode_initialise(Decoder& decoder) {
  const Source& source = decoder.source;
  const uint32_t first = decoder.allocate(kTried);
  uint32_t next = first;
  for (const Id operand : std::span(source.operands).subspan(2)) {
    const uint32_t count = decoder.shape_of(operand).cells;
    decoder.emit_copy(std::exchange(next, next + count), decoder.cell_of(operand), count);
  }
  emit_on_query<&Query::initialise>(decoder).b = first;
}

bool reads_query(Word opcode) {
  return (opcode >= spv::OpRayQueryGetRayTMinKHR && opcode <= spv::OpRayQueryGetIntersectionWorldToObjectKHR) ||
         opcode == spv::OpRayQueryGetIntersectionTypeKHR || opcode == kGetTriangleVertexPositions;
}

}  // namespace

bool decode_ray_query(Decoder& decoder) {
  const Source& source = decoder.source;
  // clang-format off
  switch (source.opcode) {
    case spv::OpRayQueryInitializeKHR: decode_initialise(decoder); return true;
    case spv::OpRayQueryProceedKHR: emit_on_query<&Query::proceed>(decoder); return true;
    case spv::OpRayQueryTerminateKHR: emit_on_query<&Query::terminate>(decoder); return true;
    case spv::OpRayQueryConfirmIntersectionKHR: emit_on_query<&Query::confirm>(decoder); return true;
    case spv::OpRayQueryGenerateIntersectionKHR: emit_on_query<&Query::generate>(decoder, 2); return true;
    default: break;
  }
  // clang-format on
  if (!reads_query(source.opcode)) return false;
  const bool is_committed = source[1] != 0 && decoder.known_bits(source[1]).value_or(0) != 0;
  emit_on_query<&Query::read>(decoder).d = is_committed ? 1 : 0;
  return true;
}

}  // namespace morph::run::interpreter
