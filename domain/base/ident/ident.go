// Package ident gives each kind of row an id type of its own, written as a string outside the program.
package ident

import (
	"fmt"
	"strconv"
)

// ID identifies a row. Kind only keeps ids of different tables apart. The zero ID names nothing.
type ID[Kind any] int64

// Parse reads an id from a URL. Text that is no id gives one that matches no row, so that it ends in a 404.
func Parse[T ~int64](text string) T {
	number, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || number <= 0) {
		return -1
	}
	return T(number)
}

func (id ID[Kind]) String() string {
	return strconv.FormatInt(int64(id), 10)
}

// MarshalText makes the id a JSON string, since JavaScript's numbers lose digits.
func (id ID[Kind]) MarshalText() ([]byte, error) {
	return strconv.AppendInt(nil, int64(id), 10), nil
}

// UnmarshalText reads what MarshalText wrote.
func (id *ID[Kind]) UnmarshalText(text []byte) error {
	number, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not an id", text)
	}
	*id = ID[Kind](number)
	return nil
}
