// Writes the completion script for each shell.
#include <fmt/format.h>

#include "cli/completion.hpp"

namespace weft {
namespace {

using Takes = Vocabulary::Takes;

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string shell_string(std::string_view text, bool is_fish = false) {
  return '"' + with_backslashes(text, is_fish ? R"(\"$)" : R"(\"$`)") + '"';
}

std::string bash_offer(const Vocabulary::Argument& argument) {
  switch (argument.takes) {
    case Takes::file:
      return "compopt -o default";
    case Takes::folder:
      return "compopt -o dirnames";
    case Takes::word:
      return fmt::format("offer='{}'", argument.words);
    case Takes::setting:
      return "offer=$keys; [[ $word == *=* ]] && offer=$settings";
    default:
      return ":";
  }
}

/// Patterns for "COMMAND PREVIOUS WORD". The first that matches counts.
std::string bash_cases(const Vocabulary::Command& command) {
  std::string values;
  std::string flags;
  std::string positional;
  for (const Vocabulary::Argument& argument : command.arguments) {
    if (argument.flag.empty()) {
      positional = fmt::format("    '{} '*) {} ;;\n", command.name, bash_offer(argument));
      continue;
    }
    flags += " --" + argument.flag;
    if (argument.takes == Takes::nothing) continue;
    values +=
        fmt::format("    '{} --{} '*) {} ;;\n", command.name, argument.flag, bash_offer(argument));
  }
  return fmt::format("{}    '{} '*' -'*) offer='{}' ;;\n{}", values, command.name, flags,
                     positional);
}

std::string zsh_offer(const Vocabulary::Argument& argument) {
  switch (argument.takes) {
    case Takes::file:
      return ":file:_files";
    case Takes::folder:
      return ":folder:_files -/";
    case Takes::word:
      return fmt::format(":name:({})", argument.words);
    case Takes::setting:
      return ":setting:_weft_setting";
    case Takes::anything:
      return ":value: ";
    default:
      return "";
  }
}

std::string zsh_specs(const Vocabulary::Command& command) {
  std::string specs;
  for (const Vocabulary::Argument& argument : command.arguments) {
    const std::string flag =
        fmt::format("--{}[{}]", argument.flag, with_backslashes(argument.help, "[]"));
    specs += " \\\n      " +
             shell_string('*' + (argument.flag.empty() ? "" : flag) + zsh_offer(argument));
  }
  return specs;
}

std::string fish_offer(const Vocabulary::Argument& argument) {
  switch (argument.takes) {
    case Takes::file:
      return " -rF";
    case Takes::folder:
      return " -xa '(__fish_complete_directories)'";
    case Takes::word:
      return fmt::format(" -xa '{}'", argument.words);
    case Takes::setting:
      return " -xa '(__weft_setting)'";
    case Takes::anything:
      return " -x";
    default:
      return "";
  }
}

std::string fish_lines(const Vocabulary::Command& command, const std::string& condition) {
  std::string lines;
  for (const Vocabulary::Argument& argument : command.arguments) {
    lines += fmt::format("complete -c weft -n '{}'{}", condition, fish_offer(argument));
    if (!argument.flag.empty()) {
      lines += fmt::format(" -l {} -d {}", argument.flag, shell_string(argument.help, true));
    }
    lines += '\n';
  }
  return lines;
}

}  // namespace

std::string bash_completion(const Vocabulary& vocabulary) {
  std::string first_words;
  std::string cases;
  for (const Vocabulary::Command& command : vocabulary.commands) {
    first_words += ' ' + command.name;
    cases += bash_cases(command);
  }
  for (const Vocabulary::Argument& argument : vocabulary.program.arguments) {
    first_words += " --" + argument.flag;
  }
  return fmt::format(R"sh(# Completion for bash, from `weft completion bash`.
_weft() {{
  local keys='{}'
  local settings='{}'
  # COMP_WORDS would split KEY=VALUE in three.
  local line=${{COMP_LINE:0:COMP_POINT}} words offer=
  read -ra words <<< "$line"
  [[ $line == *' ' ]] && words+=('')
  local word=${{words[-1]}}
  if (( ${{#words[@]}} == 2 )); then
    offer='{}'
  else case "${{words[1]}} ${{words[-2]}} $word" in
{}  esac fi
  COMPREPLY=($(compgen -W "$offer" -- "$word"))
  [[ ${{COMPREPLY[0]-}} == *= ]] && compopt -o nospace
  [[ $word == *=* && $COMP_WORDBREAKS == *=* ]] && COMPREPLY=("${{COMPREPLY[@]#*=}}")
  return 0
}}
complete -F _weft weft
)sh",
                     vocabulary.keys, vocabulary.settings, first_words, cases);
}

std::string zsh_completion(const Vocabulary& vocabulary) {
  std::string names;
  std::string cases;
  for (const Vocabulary::Command& command : vocabulary.commands) {
    names += "\n    " + shell_string(command.name + ':' + command.help);
    cases += fmt::format("    {}) _arguments{} ;;\n", command.name, zsh_specs(command));
  }
  return fmt::format(R"sh(#compdef weft
# Completion for zsh, from `weft completion zsh`.
_weft_setting() {{
  if [[ $PREFIX == *=* ]]; then
    compadd -- {}
  else
    compadd -S '' -- {}
  fi
}}
_weft() {{
  local -a names=({})
  if (( CURRENT == 2 )); then
    _arguments{} \
      ':command:{{_describe command names}}'
    return
  fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _weft ]]; then _weft "$@"; else compdef _weft weft; fi
)sh",
                     vocabulary.settings, vocabulary.keys, names, zsh_specs(vocabulary.program),
                     cases);
}

std::string fish_completion(const Vocabulary& vocabulary) {
  std::string lines = fish_lines(vocabulary.program, "__fish_use_subcommand");
  for (const Vocabulary::Command& command : vocabulary.commands) {
    lines += fmt::format("complete -c weft -n __fish_use_subcommand -a {} -d {}\n", command.name,
                         shell_string(command.help, true));
    lines += fish_lines(command, "__weft_command " + command.name);
  }
  return fmt::format(R"sh(# Completion for fish, from `weft completion fish`.
function __weft_command
  set -l words (commandline -opc)
  test "$words[2]" = $argv[1]
end
function __weft_setting
  if string match -q -- '*=*' (commandline -ct)
    printf '%s\n' {}
  else
    printf '%s\n' {}
  end
end
complete -c weft -f
{})sh",
                     vocabulary.settings, vocabulary.keys, lines);
}

}  // namespace weft
