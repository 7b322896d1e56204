// Turns the grammar that SPIRV-Headers installs into the tables behind src/spirv/grammar.cpp.
// Usage: grammar-tables GRAMMAR_FOLDER OUTPUT

#include <exception>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <string>

namespace {

using nlohmann::json;

std::string shape_of(const json& kind) {
  std::string name = kind["kind"];
  std::string category = kind["category"];
  if (name == "IdScope" || name == "IdMemorySemantics") return "FixedId";
  if (category == "Id" || category == "BitEnum" || category == "ValueEnum") return category;
  if (category == "Composite" || name == "LiteralString" || name == "LiteralContextDependentNumber" ||
      name == "LiteralSpecConstantOpInteger") {
    return name;
  }
  return "Literal";
}

unsigned long value_of(const json& enumerant) {
  const json& value = enumerant["value"];
  return value.is_string() ? std::stoul(value.get<std::string>(), nullptr, 0) : value.get<unsigned long>();
}

// The grammar may list aliases as entries of their own; the first name wins.
template <typename KeyOf>
std::map<unsigned long, json> sorted_by(const json& entries, KeyOf key_of) {
  std::map<unsigned long, json> sorted;
  for (const json& entry : entries) sorted.emplace(key_of(entry), entry);
  return sorted;
}

// Each capability with every other that declaring it implies, directly or not.
std::string implied_capabilities(const json& core) {
  std::map<std::string, json> by_name;
  for (const json& kind : core["operand_kinds"]) {
    if (kind["kind"] != "Capability") continue;
    for (const json& capability : kind["enumerants"]) by_name[capability["enumerant"]] = capability;
  }
  std::set<std::pair<unsigned long, unsigned long>> pairs;
  for (const auto& [name, declared] : by_name) {
    for (json pending = declared.value("capabilities", json::array()); !pending.empty(); pending.erase(0)) {
      const auto implied = by_name.find(pending[0]);
      if (implied == by_name.end() || !pairs.emplace(value_of(declared), value_of(implied->second)).second) continue;
      for (const json& next : implied->second.value("capabilities", json::array())) pending.push_back(next);
    }
  }
  std::ostringstream table;
  for (const auto& [declared, implied] : pairs) table << "{" << declared << "," << implied << "},\n";
  return "constexpr std::pair<Word, Word> kImpliedCapabilities[] = {\n" + table.str() + "};\n";
}

class Tables {
 public:
  explicit Tables(const json& core) {
    for (const json& kind : core["operand_kinds"]) kind_index_.emplace(kind["kind"], kind_index_.size());
    for (const json& kind : core["operand_kinds"]) add_kind(kind);
  }

  void add_instructions(const std::string& table, const json& grammar) {
    instructions_ << "constexpr OpInfo " << table << "[] = {\n";
    const auto opcode_of = [](const json& entry) { return entry["opcode"].get<unsigned long>(); };
    for (const auto& [opcode, entry] : sorted_by(grammar["instructions"], opcode_of)) {
      bool has_type = false;
      bool has_result = false;
      json operands = json::array();
      for (const json& operand : entry.value("operands", json::array())) {
        if (operand["kind"] == "IdResultType") {
          has_type = true;
        } else if (operand["kind"] == "IdResult") {
          has_result = true;
        } else {
          operands.push_back(operand);
        }
      }
      instructions_ << "{" << opcode << "," << entry["opname"] << ",\"" << entry.value("class", "") << "\"," << has_type
                    << "," << has_result << "," << add_operands(operands) << "},\n";
    }
    instructions_ << "};\n";
  }

  void write(std::ostream& out) const {
    out << "constexpr OperandKind kOperandKinds[] = {\n"
        << kinds_.str() << "};\nconstexpr Enumerant kEnumerants[] = {\n"
        << enumerants_.str() << "};\nconstexpr OperandInfo kOperands[] = {\n"
        << operands_.str() << "};\n"
        << instructions_.str();
  }

 private:
  // Returns "first,count".
  std::string add_operands(const json& operands) {
    const size_t first = operand_count_;
    for (const json& operand : operands) {
      operands_ << "{" << kind_index_.at(operand["kind"]) << ",'" << operand.value("quantifier", "1") << "'},\n";
      ++operand_count_;
    }
    return std::to_string(first) + "," + std::to_string(operands.size());
  }

  void add_kind(const json& kind) {
    const size_t first = enumerant_count_;
    for (const auto& [value, enumerant] : sorted_by(kind.value("enumerants", json::array()), value_of)) {
      enumerants_ << "{" << value << "u," << enumerant["enumerant"] << ","
                  << add_operands(enumerant.value("parameters", json::array())) << "},\n";
      ++enumerant_count_;
    }
    kinds_ << "{" << kind["kind"] << ",Shape::" << shape_of(kind) << "," << first << "," << enumerant_count_ - first
           << "},\n";
  }

  std::map<std::string, size_t> kind_index_;
  std::ostringstream kinds_;
  std::ostringstream enumerants_;
  std::ostringstream operands_;
  std::ostringstream instructions_;
  size_t enumerant_count_ = 0;
  size_t operand_count_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 1;
  const auto load = [&](const std::string& name) {
    return json::parse(std::ifstream(std::string(argv[1]) + "/" + name + ".grammar.json"));
  };
  const json core = load("spirv.core");
  Tables tables(core);
  tables.add_instructions("kCoreInstructions", core);
  tables.add_instructions("kGlslInstructions", load("extinst.glsl.std.450"));
  tables.add_instructions("kOpenClInstructions", load("extinst.opencl.std.100"));
  std::ofstream out(argv[2]);
  tables.write(out);
  out << implied_capabilities(core);
  return out.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "grammar-tables: " << error.what() << "\n";
  return 1;
}
