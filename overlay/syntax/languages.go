package syntax

import (
	"path"
	"strings"
)

// For returns the language of a file by its name, or nil.
func For(file string) *Language {
	var (
		slashes   = region{start: "//", kind: Comment}
		hash      = region{start: "#", kind: Comment}
		dashes    = region{start: "--", kind: Comment}
		block     = region{start: "/*", end: "*/", kind: Comment, multiline: true, raw: true}
		markup    = region{start: "<!--", end: "-->", kind: Comment, multiline: true, raw: true}
		double    = region{start: `"`, end: `"`, kind: String}
		single    = region{start: "'", end: "'", kind: String}
		rawSingle = region{start: "'", end: "'", kind: String, raw: true}
		triple    = region{start: `"""`, end: `"""`, kind: String, multiline: true}
		backticks = region{start: "`", end: "`", kind: String, multiline: true}
	)
	name := strings.ToLower(path.Base(file))
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "go":
		backticks.raw = true
		return language("break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var",
			"any bool byte error float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr",
			slashes, block, double, single, backticks)
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte":
		return language("as async await break case catch class const continue default delete do else enum export extends finally for from function if implements import in instanceof interface let new of private protected public readonly return static super switch this throw try type typeof var while yield",
			"any bigint boolean never number object string unknown void", slashes, block, double, single, backticks)
	case "py", "pyi", "bzl":
		return language("and as assert async await break class continue def del elif else except finally for from global if import in is lambda match nonlocal not or pass raise return self try while with yield",
			"bool bytes dict float int list set str tuple", hash, triple, region{start: "'''", end: "'''", kind: String, multiline: true}, double, single)
	case "rs":
		return language("as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod move mut pub ref return self static struct super trait type unsafe use where while",
			"Box Option Result Self String Vec bool char f32 f64 i8 i16 i32 i64 isize str u8 u16 u32 u64 usize",
			slashes, block, region{start: `'"`, end: "'", kind: String}, double)
	case "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "m", "mm", "cu", "proto", "zig":
		return language("auto break case catch class const constexpr continue default define delete do else endif enum extern for goto if ifdef ifndef include inline namespace new override private protected public return sizeof static struct switch template this throw try typedef typename union using virtual volatile while",
			"bool char double float int long short signed size_t u8 u16 u32 u64 uint8_t uint32_t uint64_t unsigned void", slashes, block, double, single)
	case "java", "kt", "kts", "scala", "cs", "swift", "dart", "groovy", "gradle", "php":
		return language("abstract async await break case catch class const continue def default do else enum extends extension final finally for foreach fun func function guard if implements import in interface internal is let namespace new object override package private protected protocol public record return static struct super switch this throw throws try use using val var when while",
			"Bool Boolean Double Int String bool boolean byte char double float int long short string void", slashes, block, triple, double, single)
	case "rb", "rake", "gemfile", "rakefile", "ex", "exs":
		return language("alias and begin break case class def defmodule defp do else elsif end ensure fn for if import in module next not or raise require rescue return self then unless until when while yield",
			"", hash, double, single)
	case "sh", "bash", "zsh", "fish", "mk", "makefile", "cmake", "pl":
		return language("case do done elif else endif esac exit export fi for function if ifeq ifneq in include local readonly return set then until while",
			"", hash, double, rawSingle)
	case "dockerfile", "containerfile":
		return language("ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM LABEL RUN USER VOLUME WORKDIR", "", hash, double, rawSingle)
	case "lua":
		return language("and break do else elseif end for function if in local not or repeat return then until while", "", dashes, double, single)
	case "sql":
		sql := language("add all alter and as by case column create default delete distinct drop else end exists foreign from group having in index inner insert into is join key left limit not on or order primary references select set table then union unique update values when where with",
			"bigint boolean date int integer numeric serial text timestamp varchar", dashes, block, rawSingle)
		sql.foldCase = true
		return sql
	case "json", "jsonc", "jsonl", "json5":
		return keyed(slashes, block, double)
	case "yaml", "yml", "toml", "ini", "cfg", "conf", "env", "tf", "hcl", "properties":
		return keyed(hash, double, rawSingle)
	case "css", "scss", "less":
		return keyed(block, double, single)
	case "html", "htm", "xml", "svg":
		return language("", "", markup, double)
	case "md", "markdown", "mdx":
		return &Language{regions: []region{markup, {start: "#", kind: Keyword}, {start: "`", end: "`", kind: String, raw: true}}, prose: true}
	default:
		return nil
	}
}

func language(keywords, types string, regions ...region) *Language {
	const constants = "true false nil null undefined nullptr iota True False None NULL"
	l := &Language{regions: regions, words: map[string]Kind{}}
	for kind, words := range map[Kind]string{Keyword: keywords, Type: types, Number: constants} {
		for word := range strings.FieldsSeq(words) {
			l.words[word] = kind
		}
	}
	return l
}

func keyed(regions ...region) *Language {
	l := language("", "", regions...)
	l.namesKeys = true
	return l
}
