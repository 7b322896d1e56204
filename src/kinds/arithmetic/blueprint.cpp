#include "kinds/arithmetic/blueprint.h"

#include <algorithm>
#include <map>
#include <optional>

#include "analysis/type_traits.h"
#include "ir/constants.h"
#include "spirv/opcode_sets.h"

namespace morph::kinds::arithmetic {
namespace {

constexpr uint32_t kMostLanesOfAnyModule = 4;

// A known number, which has no type yet and may give one lane for all, or else a result.
struct Value {
  Lanes known;
  Shape shape;
  Operand operand;

  bool is_known() const { return !known.empty(); }
  uint64_t lane(size_t index) const { return known[index % known.size()]; }
};
using Values = std::vector<Value>;

Value number(uint64_t bits) { return {.known = {bits}}; }

// Each round of Newton's method doubles the number of right bits, and an odd number is its own inverse in three.
uint64_t inverse_of(uint64_t odd) {
  uint64_t inverse = odd;
  for (int round = 0; round < 5; ++round) inverse *= 2 - odd * inverse;
  return inverse;
}

std::optional<uint64_t> folded_lane(Token token, uint64_t left, uint64_t right) {
  if (token.is == Token::Is::Inverse) return inverse_of(left);
  // clang-format off
  switch (token.code) {
    case spv::OpIAdd: return left + right;
    case spv::OpISub: return left - right;
    case spv::OpIMul: return left * right;
    case spv::OpSNegate: return 0 - left;
    case spv::OpNot: return ~left;
    case spv::OpBitwiseAnd: return left & right;
    case spv::OpBitwiseOr: return left | right;
    case spv::OpBitwiseXor: return left ^ right;
    case spv::OpShiftLeftLogical: return right < 64 ? left << right : 0;
    case spv::OpShiftRightLogical: return right < 64 ? left >> right : 0;
    case spv::OpIEqual: return left == right ? 1 : 0;
    case spv::OpULessThan: return left < right ? 1 : 0;
    default: return std::nullopt;
  }
  // clang-format on
}

// Not known if an instruction has to work it out.
Value folded(Token token, const Values& operands) {
  if (!std::ranges::all_of(operands, &Value::is_known)) return {};
  Value result;
  for (size_t i = 0; i < std::max(operands.front().known.size(), operands.back().known.size()); ++i) {
    const auto bits = folded_lane(token, operands.front().lane(i), operands.back().lane(i));
    if (!bits) return {};
    result.known.push_back(*bits);
  }
  return result;
}

template <typename Item>
Word index_in(std::vector<Item>& items, Item item) {
  const auto index = static_cast<Word>(std::ranges::find(items, item) - items.begin());
  if (index == items.size()) items.push_back(std::move(item));
  return index;
}

// Evaluates a form's tokens on a stack, and notes the lines and the needs that they give rise to.
class Draughtsman {
 public:
  Draughtsman(const Module& module, const Setting& setting, const Chooser& choose)
      : module_(module), setting_(setting), choose_(choose), numbers_(setting.subject) {
    if (!numbers_.is_int()) numbers_.sort = Sort::Unsigned;
    if (setting.subject.sort == Sort::Bool) numbers_.width = 32;
  }

  Checked<Blueprint> draw_up(const Term& form) {
    Values stack;
    for (const Token token : form.tokens()) {
      const Values operands(stack.end() - token.arity, stack.end());
      stack.resize(stack.size() - token.arity);
      if (token.is == Token::Is::Condition) {
        fit(operands[0].lane(0) != 0);
      } else {
        stack.push_back(value_of(token, operands));
      }
      REQUIRE_OK(refusal_);
    }
    const Operand result = cast(stack.back(), setting_.subject).operand;
    fit(result.from == Operand::From::Line && result.index + 1 == blueprint_.lines.size());
    REQUIRE_OK(refusal_);
    return std::move(blueprint_);
  }

 private:
  void expect(bool condition, const char* name) {
    if (!condition && !refusal_) refusal_ = {name};
  }
  void fit(bool condition) { expect(condition, "form_does_not_fit"); }
  void expect_shader() { expect(module_.has_capability(spv::CapabilityShader), "missing_capability"); }
  bool specialises() const { return !setting_.constant.empty(); }

  Value value_of(Token token, const Values& operands) {
    using Is = Token::Is;
    switch (token.is) {
      case Is::Subject:
        return specialises() ? specialised({setting_.constant}, setting_.subject) : Value{.shape = setting_.subject};
      case Is::SubjectBits:
        return {setting_.constant};
      case Is::OtherValue:
        return {{}, setting_.subject, need({Need::Is::OtherValue, setting_.subject})};
      case Is::Width:
        return number(numbers_.width);
      case Is::OtherWidth:
        return number(setting_.other_type.width);
      case Is::LaneCount:
        return number(numbers_.lanes);
      case Is::Parameter:
        return parameter(token, operands[0], operands[1]);
      case Is::Inverse:
        return folded(token, operands);
      case Is::Core:
        return core(token, operands);
      case Is::Glsl:
        return glsl(token, operands);
      case Is::Conversion:
        return conversion(token, operands[0], target_of(token, operands));
      case Is::Reinterpretation:
        return reinterpretation(operands[0], target_of(token, operands));
      case Is::Packing:
        return extended(token, target_of(token, operands), {operands[0].operand});
      case Is::Specialised:
        return specialised(operands[0], numbers_);
      default:
        return number(static_cast<uint64_t>(int64_t{token.value}));
    }
  }

  Operand need(Need needed) {
    const Shape shape = needed.shape;
    if (needed.is != Need::Is::Import && shape.sort != Sort::Bool) {
      expect((shape.is_int() ? computes_with_int : computes_with_float)(module_, shape.width),
             "width_needs_capability");
    }
    return {Operand::From::Need, index_in(blueprint_.needs, std::move(needed))};
  }

  // What has been worked out before is not worked out again.
  Value line(spv::Op opcode, Shape shape, std::vector<Operand> operands, uint64_t bits = 0) {
    const Operand type = shape == setting_.subject ? Operand{Operand::From::SubjectType} : need({.shape = shape});
    return {{}, shape, {Operand::From::Line, index_in(blueprint_.lines, {opcode, type, std::move(operands), bits})}};
  }

  Value operation(spv::Op opcode, Shape shape, std::vector<Operand> operands) {
    if (!specialises()) return line(opcode, shape, std::move(operands));
    if (opcode == spv::OpCompositeConstruct) return line(spv::OpSpecConstantComposite, shape, std::move(operands));
    operands.insert(operands.begin(), {Operand::From::Literal, opcode});
    return line(spv::OpSpecConstantOp, shape, std::move(operands));
  }

  Value extended(Token token, Shape shape, std::vector<Operand> operands) {
    expect_shader();
    operands.insert(operands.begin(), {need({Need::Is::Import}), {Operand::From::Literal, token.code}});
    return line(spv::OpExtInst, shape, std::move(operands));
  }

  Value specialised(const Value& value, Shape shape) {
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < shape.lanes; ++i) {
      const uint64_t bits = value.lane(i) & width_mask(shape.width);
      const spv::Op if_bool = bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
      parts.push_back(line(shape.sort == Sort::Bool ? if_bool : spv::OpSpecConstant, shape.scalar(), {}, bits).operand);
    }
    return shape.lanes == 1 ? Value{{}, shape, parts[0]} : operation(spv::OpCompositeConstruct, shape, parts);
  }

  Value parameter(Token token, const Value& low, const Value& high) {
    Value& value = parameters_[token.value];
    if (value.is_known()) return value;
    const Shape shape = (token.code & Token::kSameInEachLane) != 0 ? numbers_.scalar() : numbers_;
    std::vector<Range> ranges(shape.lanes);
    for (size_t i = 0; i < ranges.size(); ++i) {
      ranges[i] = {low.lane(i), high.lane(i) & width_mask(shape.width), (token.code & Token::kOdd) != 0};
    }
    value.known = choose_(blueprint_.needs.size(), ranges);
    expect(std::ranges::equal(ranges, value.known, &Range::contains), "parameter_out_of_range");
    // It has a place of its own even if it equals an earlier constant.
    blueprint_.needs.push_back({Need::Is::Constant, shape, value.known});
    expect(computes_with_int(module_, shape.width), "width_needs_capability");
    return value;
  }

  // A known number becomes a constant of that shape.
  Value typed(const Value& value, Shape shape) {
    if (!value.is_known()) return value;
    Lanes lanes(shape.lanes);
    for (size_t i = 0; i < lanes.size(); ++i) lanes[i] = value.lane(i) & width_mask(shape.width);
    return {{}, shape, need({Need::Is::Constant, shape, std::move(lanes)})};
  }

  Value cast(const Value& value, Shape shape) {
    if (value.is_known() || value.shape == shape) return typed(value, shape);
    // A shader cannot specialise a bit cast.
    if (specialises()) return operation(spv::OpIAdd, shape, {value.operand, typed(number(0), shape).operand});
    return line(spv::OpBitcast, shape, {value.operand});
  }

  Shape common_shape(std::span<const Value> values) const {
    const auto found = std::ranges::find_if_not(values, &Value::is_known);
    return found == values.end() ? numbers_ : found->shape;
  }

  // For an instruction that takes either signedness.
  std::vector<Operand> typed_all(std::span<const Value> values, Shape shape) {
    std::vector<Operand> operands;
    for (const Value& value : values) {
      blueprint_.mixes_signedness |= !value.is_known() && value.shape != shape;
      operands.push_back(typed(value, shape).operand);
    }
    return operands;
  }

  std::vector<Operand> cast_all(std::span<const Value> values, Shape shape, std::vector<Operand> operands = {}) {
    for (const Value& value : values) operands.push_back(cast(value, shape).operand);
    return operands;
  }

  Value core(Token token, const Values& values) {
    if (Value known = folded(token, values); known.is_known()) return known;
    const spv::Op opcode = to_opcode(token.code);
    const std::span<const Value> data = std::span(values).subspan(opcode == spv::OpSelect ? 1 : 0);
    Shape shape = common_shape(data);
    if (ops::kCompositeOps.has(opcode)) return composite(token, values, shape);
    if (ops::kBitFieldOps.has(opcode) || opcode == spv::OpBitCount) return bit_field(opcode, values);
    if (opcode == spv::OpSelect) return operation(opcode, shape, cast_all(data, shape, {values[0].operand}));
    if (opcode == spv::OpUDiv || opcode == spv::OpUMod) {
      shape.sort = Sort::Unsigned;
      return operation(opcode, shape, cast_all(data, shape));
    }
    const bool compares = ops::kIntegerComparisons.has(opcode);
    return operation(opcode, compares ? Shape{Sort::Bool, 1, shape.lanes} : shape, typed_all(data, shape));
  }

  Value composite(Token token, const Values& values, Shape shape) {
    const spv::Op opcode = to_opcode(token.code);
    const Operand index{Operand::From::Literal, static_cast<Word>(token.value)};
    if (opcode == spv::OpCompositeConstruct) {
      fit(shape.lanes == 1);
      return operation(opcode, {shape.sort, shape.width, 2}, cast_all(values, shape));
    }
    const Value& whole = values.back();
    fit(index.index < whole.shape.lanes);
    if (opcode == spv::OpCompositeExtract) {
      return shape.lanes == 1 ? whole : operation(opcode, shape.scalar(), {whole.operand, index});
    }
    fit(whole.shape.lanes > 1);
    std::vector<Operand> operands = {values.front().operand, whole.operand};
    if (opcode == spv::OpCompositeInsert) operands.push_back(index);
    // A shuffle reverses the lanes, and takes them from its two operands in turn.
    for (Word i = 0; opcode == spv::OpVectorShuffle && i < shape.lanes; ++i) {
      operands.push_back({Operand::From::Literal, shape.lanes - 1 - i + i % 2 * shape.lanes});
    }
    return operation(opcode, whole.shape, std::move(operands));
  }

  // Vulkan has these at 32 bits only.
  Value bit_field(spv::Op opcode, std::span<const Value> values) {
    const size_t fields = opcode == spv::OpBitFieldInsert ? 2 : 1;
    const Shape shape = common_shape(values.first(fields));
    expect_shader();
    fit(shape.width == 32);
    return line(opcode, shape, cast_all(values.subspan(fields), shape.scalar(), cast_all(values.first(fields), shape)));
  }

  Value glsl(Token token, const Values& values) {
    const Shape shape = common_shape(values);
    fit(shape.width == 32 || !ops::kGlslBitSearches.has(token.code));
    return extended(token, shape, typed_all(values, shape));
  }

  // The operands are a value, the width of the result, and perhaps its number of lanes.
  Shape target_of(Token token, const Values& operands) const {
    Shape shape{static_cast<Sort>(token.value), static_cast<uint32_t>(operands[1].lane(0)), operands[0].shape.lanes};
    if (operands.size() > 2) shape.lanes = static_cast<uint32_t>(operands[2].lane(0));
    if (shape.sort == Sort::Signed && module_.has_capability(spv::CapabilityKernel)) shape.sort = Sort::Unsigned;
    return shape;
  }

  Value conversion(Token token, const Value& value, Shape shape) {
    // Its result may have either signedness.
    if (token.code == spv::OpSConvert) {
      shape.sort = shape.width == setting_.other_type.width ? setting_.other_type.sort : numbers_.sort;
    }
    fit(shape.width != value.shape.width || shape.is_int() != value.shape.is_int());
    return operation(to_opcode(token.code), shape, {value.operand});
  }

  Value reinterpretation(const Value& value, Shape shape) {
    const uint32_t bits = value.shape.width * value.shape.lanes;
    shape.lanes = bits / shape.width;
    fit(bits % shape.width == 0 && (shape.lanes <= kMostLanesOfAnyModule || shape.lanes == numbers_.lanes));
    blueprint_.joins_lanes |= shape.lanes < numbers_.lanes;
    return cast(value, shape);
  }

  const Module& module_;
  const Setting& setting_;
  const Chooser& choose_;
  // The shape of a parameter, and of a known number that stands beside no other value.
  Shape numbers_;
  std::map<int32_t, Value> parameters_;
  Blueprint blueprint_;
  Refusal refusal_;
};

}  // namespace

Shape shape_of(Type type) {
  const Type lane = type.is_vector() ? type.part() : type;
  if (lane.is_bool()) return {Sort::Bool, 1, type.lanes()};
  if (lane.is_float()) return {Sort::Float, lane.width(), type.lanes()};
  return lane.is_int() ? Shape{lane.is_signed() ? Sort::Signed : Sort::Unsigned, lane.width(), type.lanes()} : Shape();
}

Lanes lanes_of(Inst constant) {
  if (const auto bits = constant_bits(constant)) return {*bits};
  if (!constant.is(spv::OpConstantComposite) || !constant.type().is_vector()) return {};
  Lanes lanes;
  for (uint32_t word = 0; word < constant.size(); ++word) {
    const auto bits = constant_bits(constant.def(word));
    if (!bits) return {};
    lanes.push_back(*bits);
  }
  return lanes;
}

bool takes_subject(const Term& form, Shape subject) {
  return subject.width != 0 && std::ranges::all_of(form.tokens(), [&](Token token) {
           const bool is_subject = token.is == Token::Is::Subject || token.is == Token::Is::SubjectBits;
           return !is_subject || (token.value & bit_of(subject.sort)) != 0;
         });
}

Checked<Blueprint> draw_up(const Module& module, const Term& form, const Setting& setting, const Chooser& choose) {
  REQUIRE(takes_subject(form, setting.subject), "wrong_type");
  return Draughtsman(module, setting, choose).draw_up(form);
}

}  // namespace morph::kinds::arithmetic
