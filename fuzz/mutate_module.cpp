#include <algorithm>

#include "mutations.h"
#include "spirv/grammar.h"

namespace morph::fuzz {
namespace {

constexpr uint32_t kDrawsForAMatch = 40;

struct Line {
  Word opcode = 0;
  Id type = 0;
  Id result = 0;
  Words operands;
};

class ModuleMutation {
 public:
  ModuleMutation(const Words& module, Random& random)
      : header_(module.begin(), module.begin() + kHeaderWords), random_(random) {
    for (size_t at = kHeaderWords; at < module.size();) {
      const size_t end = at + (module[at] >> spv::WordCountShift);
      Line& line = lines_.emplace_back(Line{module[at++] & spv::OpCodeMask});
      const OpInfo* info = op_info(line.opcode);
      if (info != nullptr && info->has_type && at < end) line.type = module[at++];
      if (info != nullptr && info->has_result && at < end) line.result = module[at++];
      while (at < end) line.operands.push_back(module[at++]);
    }
  }

  void change() {
    const auto place = lines_.begin() + random_.below(lines_.size());
    const uint32_t choice = random_.below(100);
    if (choice < 55 && !place->operands.empty()) return change_operand(*place);
    if (choice < 60) return void(place->type = id_like(place->type));
    if (choice < 72) return change_opcode(*place);
    if (choice < 78) return void(lines_.erase(place));
    if (choice < 84) return std::swap(*place, lines_[near(place)]);
    if (choice < 88) return place->operands.push_back(random_.coin() ? id_like(0) : mutated_number(0, random_));
    if (choice < 90 && !place->operands.empty()) return place->operands.pop_back();
    if (choice < 92) return void(header_[1] = spirv_version(1, random_.below(7)));
    Line copy = lines_[near(place)];
    if (copy.result != 0) copy.result = header_[3]++;
    if (!copy.operands.empty() && random_.coin()) change_operand(copy);
    lines_.insert(place, std::move(copy));
  }

  Words words() const {
    Words module = header_;
    for (const Line& line : lines_) {
      const size_t start = module.size();
      module.push_back(line.opcode);
      if (line.type != 0) module.push_back(line.type);
      if (line.result != 0) module.push_back(line.result);
      for (const Word word : line.operands) module.push_back(word);
      module[start] |= static_cast<Word>(module.size() - start) << spv::WordCountShift;
    }
    return module;
  }

 private:
  size_t near(std::vector<Line>::iterator place) {
    const auto at = static_cast<size_t>(place - lines_.begin());
    return std::clamp<size_t>(at + random_.below(9), 4, lines_.size() + 3) - 4;
  }

  // Mostly another value of its type, or another label or type of its sort.
  Id id_like(Id id) {
    const auto own = std::ranges::find(lines_, id, &Line::result);
    for (uint32_t draw = 0; id != 0 && own != lines_.end() && draw < kDrawsForAMatch; ++draw) {
      const Line& other = lines_[random_.below(lines_.size())];
      const bool alike = own->type != 0 ? other.type == own->type : other.opcode == own->opcode;
      if (alike && other.result != id) return other.result;
    }
    return random_.below(header_[3]);
  }

  void change_operand(Line& line) {
    std::vector<Role> roles(line.operands.size());
    classify_operands(line.opcode, line.operands, {.set = InstructionSet::Glsl}, roles);
    const uint32_t at = random_.below(roles.size());
    Word& word = line.operands[at];
    word = roles[at] == Role::Id || roles[at] == Role::FixedId ? id_like(word) : mutated_number(word, random_);
  }

  // Opcodes of one shape mostly have neighbouring numbers.
  void change_opcode(Line& line) {
    const OpInfo* own = op_info(line.opcode);
    for (uint32_t draw = 0; own != nullptr && draw < kDrawsForAMatch; ++draw) {
      const OpInfo* other = op_info(line.opcode + random_.below(41) - 20);
      if (other != nullptr && other != own && other->has_type == own->has_type &&
          other->has_result == own->has_result && other->operand_count == own->operand_count) {
        line.opcode = other->opcode;
        return;
      }
    }
  }

  Words header_;
  std::vector<Line> lines_;
  Random& random_;
};

}  // namespace

Word mutated_number(Word old, Random& random) {
  const Word power = Word{1} << random.below(32);
  return random.pick({0U, old + 1, old - 1, old ^ power, power, power - 1, UINT32_MAX, random.below(5), random.below(5),
                      random.below(16), random.below(80), random.below(400)});
}

Words mutated_module(const Words& module, Random& random) {
  ModuleMutation mutation(module, random);
  mutation.change();
  return mutation.words();
}

}  // namespace morph::fuzz
