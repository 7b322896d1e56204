#pragma once

#include <functional>
#include <vector>

#include "edit/refusal.h"
#include "ir/module.h"
#include "kinds/arithmetic/term.h"

// A form, worked out for one type of subject and one choice of parameters, but not yet for ids. The proposer declares
// what a blueprint needs, and the check compares the same list with the step's operands.
namespace morph::kinds::arithmetic {

// A scalar or vector type, which need not be declared yet.
struct Shape {
  Sort sort = Sort::Unsigned;
  // 1 for a boolean, and 0 for a type that is neither scalar nor vector.
  uint32_t width = 0;
  uint32_t lanes = 1;

  bool operator==(const Shape&) const = default;
  bool is_int() const { return sort == Sort::Unsigned || sort == Sort::Signed; }
  Shape scalar() const { return {sort, width, 1}; }
};

Shape shape_of(Type type);

using Lanes = std::vector<uint64_t>;

// The bits of each lane of a constant. Empty unless all are known.
Lanes lanes_of(Inst constant);

// Something that the step has to name.
struct Need {
  enum class Is : uint8_t { Type, Constant, Import, OtherValue };

  Is is = Is::Type;
  Shape shape;
  Lanes lanes;

  bool operator==(const Need&) const = default;
};

struct Operand {
  enum class From : uint8_t { Subject, SubjectType, Need, Line, Literal };

  From from = From::Subject;
  Word index = 0;

  bool operator==(const Operand&) const = default;
};

// One new instruction.
struct Line {
  spv::Op opcode = spv::OpNop;
  Operand type;
  std::vector<Operand> operands;
  // For an OpSpecConstant.
  uint64_t bits = 0;

  bool operator==(const Line&) const = default;
};

struct Blueprint {
  // In the order in which the form first asks for them, from left to right and from the inside out.
  std::vector<Need> needs;
  // The last one gives the synonym.
  std::vector<Line> lines;
  // Several of the subject's lanes pass through one number.
  bool joins_lanes = false;
  bool mixes_signedness = false;
};

struct Setting {
  Shape subject;
  // For a form that converts to another width.
  Shape other_type;
  // If these are given, the subject is a constant, and every line declares a specialisation constant.
  Lanes constant;
};

// The values that one lane of a parameter may have.
struct Range {
  uint64_t low = 0;
  uint64_t high = 0;
  bool is_odd = false;

  bool contains(uint64_t bits) const { return bits >= low && bits <= high && (!is_odd || bits % 2 != 0); }
};

// Gives the lanes of the parameter that is to be the need with that index.
using Chooser = std::function<Lanes(size_t need, const std::vector<Range>& ranges)>;

// Whether the form is for subjects of that sort.
bool takes_subject(const Term& form, Shape subject);

Checked<Blueprint> draw_up(const Module& module, const Term& form, const Setting& setting, const Chooser& choose);

}  // namespace morph::kinds::arithmetic
