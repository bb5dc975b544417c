package store

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// ID names a Git object by its SHA-1 or SHA-256. The zero ID names nothing.
type ID struct {
	sum  [sha256.Size]byte
	size uint8
}

// IDFromBytes returns the ID with the given digest.
func IDFromBytes(digest []byte) ID {
	var id ID
	id.size = uint8(copy(id.sum[:], digest))
	return id
}

// ParseID reads an ID of 40 or 64 hexadecimal digits.
func ParseID(text string) (ID, error) {
	digest, err := hex.DecodeString(text)
	if err != nil || len(digest) != sha1.Size && len(digest) != sha256.Size {
		return ID{}, fmt.Errorf("%q is not an object ID", text)
	}
	return IDFromBytes(digest), nil
}

// IsZero reports whether id names nothing.
func (id ID) IsZero() bool { return id.size == 0 }

// Bytes returns the digest.
func (id ID) Bytes() []byte { return id.sum[:id.size] }

// String returns the digest in hexadecimal, and "" for the zero ID.
func (id ID) String() string { return hex.EncodeToString(id.sum[:id.size]) }

// MarshalText implements [encoding.TextMarshaler].
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ID) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*id = ID{}
		return nil
	}
	*id, err = ParseID(string(text))
	return err
}
