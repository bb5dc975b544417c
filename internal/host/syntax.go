package host

import (
	"strconv"
	"strings"
)

// empty reports whether there is a list or object at pointer that holds nothing.
func (f *settingsFile) empty(pointer string) bool {
	var value any
	if f.Decode(&value) != nil {
		return false
	}
	for name := range strings.SplitSeq(pointer[1:], "/") {
		if list, ok := value.([]any); ok {
			i, _ := strconv.Atoi(name)
			value = list[i]
		} else {
			value = member(value, name)
		}
	}
	list, isList := value.([]any)
	object, isObject := value.(map[string]any)
	return (isList || isObject) && len(list)+len(object) == 0
}
