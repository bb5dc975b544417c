package settings

// ParseSize reads a size as the settings do, such as "512 MiB" or "1.5GB".
func ParseSize(text string) (int64, error) { return parseSize(text) }
