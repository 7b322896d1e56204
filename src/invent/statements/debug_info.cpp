#include "invent/statements/debug_info.h"

#include <fmt/format.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

namespace morph::invent {
namespace {

constexpr const char* kSourceName = "invented.glsl";
constexpr uint32_t kSourceLines = 40;
constexpr Word kLocalFlag = NonSemanticShaderDebugInfo100FlagIsLocal;
constexpr Word kPublicFlag = NonSemanticShaderDebugInfo100FlagIsPublic;

bool has_debug_info(const Program& program) { return program.policy.has(Feature::DebugInfo); }

Words debug_operands(Program& program, Word instruction, const Words& operands) {
  return joined({program.writer.import("NonSemantic.Shader.DebugInfo.100"), instruction}, operands);
}

Id declare_debug(Program& program, Word instruction, const Words& operands) {
  return program.writer.declare_once(spv::OpExtInst, program.types.shared(spv::OpTypeVoid),
                                     debug_operands(program, instruction, operands));
}

void emit_debug(Program& program, Word instruction, const Words& operands) {
  program.emit(spv::OpExtInst, program.types.shared(spv::OpTypeVoid), debug_operands(program, instruction, operands));
}

// The source, the line and the column.
Words debug_position(Program& program) {
  return {program.debug_source, program.writer.word(program.line), program.writer.word(0)};
}

Id debug_scalar(Program& program, Element element) {
  Writer& writer = program.writer;
  const auto basic = [&](const char* name, Word encoding) {
    return declare_debug(program, NonSemanticShaderDebugInfo100DebugTypeBasic,
                         {writer.string(name), writer.word(element.width == 1 ? 32 : element.width),
                          writer.word(encoding), writer.word(0)});
  };
  if (element.kind == Kind::Bool) return basic("bool", NonSemanticShaderDebugInfo100Boolean);
  if (element.kind == Kind::Float) return basic("float", NonSemanticShaderDebugInfo100Float);
  return element.is_signed ? basic("int", NonSemanticShaderDebugInfo100Signed)
                           : basic("uint", NonSemanticShaderDebugInfo100Unsigned);
}

Id debug_type(Program& program, const Type* type) {
  Writer& writer = program.writer;
  if (type->is_scalar()) return debug_scalar(program, type->element());
  if (!type->is(spv::OpTypeStruct)) {
    Words operands = {debug_type(program, type->parts[0]), writer.word(type->part_count())};
    if (type->is(spv::OpTypeVector))
      return declare_debug(program, NonSemanticShaderDebugInfo100DebugTypeVector, operands);
    if (type->is_aggregate()) return declare_debug(program, NonSemanticShaderDebugInfo100DebugTypeArray, operands);
    operands.push_back(writer.scalar(kBoolean, 1));
    return declare_debug(program, NonSemanticShaderDebugInfo100DebugTypeMatrix, operands);
  }
  const Id zero = writer.word(0);
  const Id name = writer.string(fmt::format("S{}", writer.id_of(type)));
  Words operands = {name,
                    writer.word(NonSemanticShaderDebugInfo100Structure),
                    program.debug_source,
                    zero,
                    zero,
                    program.debug_unit,
                    name,
                    zero,
                    writer.word(kPublicFlag)};
  for (uint32_t member = 0; member < type->part_count(); ++member) {
    operands.push_back(
        declare_debug(program, NonSemanticShaderDebugInfo100DebugTypeMember,
                      {writer.string(fmt::format("m{}", member)), debug_type(program, type->parts[member]),
                       program.debug_source, zero, zero, zero, zero, writer.word(kPublicFlag)}));
  }
  return declare_debug(program, NonSemanticShaderDebugInfo100DebugTypeComposite, operands);
}

// The variable, the id that it stands for, and an empty expression.
Words debug_local(Program& program, Id id, const Type* type) {
  Words operands = {program.writer.string(fmt::format("v{}", id)), debug_type(program, type)};
  operands = joined(operands, debug_position(program));
  operands = joined(operands, {program.function.debug_scope, program.writer.word(kLocalFlag)});
  return {declare_debug(program, NonSemanticShaderDebugInfo100DebugLocalVariable, operands), id,
          declare_debug(program, NonSemanticShaderDebugInfo100DebugExpression, {})};
}

void name_variable(Program& program, Id variable) {
  if (program.policy.has(Feature::Lines) || has_debug_info(program))
    program.writer.name(variable, fmt::format("v{}", variable));
}

}  // namespace

void describe_source(Program& program) {
  Writer& writer = program.writer;
  program.line = 1;
  if (program.policy.has(Feature::Lines)) {
    program.use(Feature::Lines);
    writer.add(Writer::Section::Sources, spv::OpSource, {spv::SourceLanguageGLSL, 460, writer.string(kSourceName)});
    writer.add(Writer::Section::Sources, spv::OpSourceExtension, encode_string("GL_GOOGLE_cpp_style_line_directive"));
    if (program.policy.has_version(1))
      writer.add(Writer::Section::Processes, spv::OpModuleProcessed, encode_string("invent"));
  }
  if (!has_debug_info(program)) return;
  program.use(Feature::DebugInfo);
  if (!program.policy.has_version(6)) writer.require("SPV_KHR_non_semantic_info");
  // Without a text, SPIRV-Tools 2026.4 throws as it quotes the source line for a complaint.
  std::string text;
  for (uint32_t line = 0; line < kSourceLines; ++line) text += "//\n";
  program.debug_source = declare_debug(program, NonSemanticShaderDebugInfo100DebugSource,
                                       {writer.string(kSourceName), writer.string(text)});
  program.debug_unit =
      declare_debug(program, NonSemanticShaderDebugInfo100DebugCompilationUnit,
                    {writer.word(1), writer.word(4), program.debug_source, writer.word(spv::SourceLanguageGLSL)});
}

void describe_function(Program& program, const std::string& name, bool is_entry_point) {
  Writer& writer = program.writer;
  Function& function = program.function;
  if (program.policy.has(Feature::Lines) || has_debug_info(program)) writer.name(function.id, name);
  if (!has_debug_info(program)) return;
  const Id flags = writer.word(kPublicFlag);
  const Id type = declare_debug(program, NonSemanticShaderDebugInfo100DebugTypeFunction,
                                {flags, writer.id_of(program.types.shared(spv::OpTypeVoid))});
  Words operands = {writer.string(name), type};
  operands = joined(operands, debug_position(program));
  operands = joined(operands, {program.debug_unit, writer.string(name), flags, writer.word(program.line)});
  function.debug_function = declare_debug(program, NonSemanticShaderDebugInfo100DebugFunction, operands);
  function.debug_scope = function.debug_function;
  if (is_entry_point) {
    declare_debug(program, NonSemanticShaderDebugInfo100DebugEntryPoint,
                  {function.debug_function, program.debug_unit, writer.string("spirv-morph"), writer.string("invent")});
  }
  const InPrologue prologue(program);
  emit_debug(program, NonSemanticShaderDebugInfo100DebugScope, {function.debug_scope});
  emit_debug(program, NonSemanticShaderDebugInfo100DebugFunctionDefinition, {function.debug_function, function.id});
}

void describe_block(Program& program) {
  if (!has_debug_info(program)) return;
  Function& function = program.function;
  if (program.random.percent(30)) {
    const Id parent = program.random.coin() ? function.debug_scope : function.debug_function;
    function.debug_scope = declare_debug(program, NonSemanticShaderDebugInfo100DebugLexicalBlock,
                                         joined(debug_position(program), {parent}));
  }
  if (program.random.percent(5)) return emit_debug(program, NonSemanticShaderDebugInfo100DebugNoScope, {});
  emit_debug(program, NonSemanticShaderDebugInfo100DebugScope, {function.debug_scope});
}

void describe_line(Program& program) {
  if ((!has_debug_info(program) && !program.policy.has(Feature::Lines)) || program.random.coin()) return;
  const bool has_line = program.random.percent(90);
  program.line = program.line % kSourceLines + 1;
  if (!has_debug_info(program)) {
    if (!has_line) return program.emit(spv::OpNoLine, {});
    return program.emit(spv::OpLine, {program.writer.string(kSourceName), program.line, 0});
  }
  if (!has_line) return emit_debug(program, NonSemanticShaderDebugInfo100DebugNoLine, {});
  const Words at = debug_position(program);
  emit_debug(program, NonSemanticShaderDebugInfo100DebugLine, {at[0], at[1], at[1], at[2], at[2]});
}

void describe_variable(Program& program, Id variable, const Type* type) {
  name_variable(program, variable);
  if (!has_debug_info(program)) return;
  emit_debug(program, NonSemanticShaderDebugInfo100DebugDeclare, debug_local(program, variable, type));
}

void describe_global(Program& program, Id variable, const Type* type) {
  name_variable(program, variable);
  if (!has_debug_info(program)) return;
  const Id name = program.writer.string(fmt::format("v{}", variable));
  Words operands = {name, debug_type(program, type)};
  operands = joined(operands, debug_position(program));
  declare_debug(program, NonSemanticShaderDebugInfo100DebugGlobalVariable,
                joined(operands, {program.debug_unit, name, variable,
                                  program.writer.word(NonSemanticShaderDebugInfo100FlagIsDefinition)}));
}

void describe_value(Program& program, const Value& value) {
  if (!has_debug_info(program) || !program.random.percent(10)) return;
  emit_debug(program, NonSemanticShaderDebugInfo100DebugValue, debug_local(program, value.id, value.type));
}

}  // namespace morph::invent
