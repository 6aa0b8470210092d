//go:build !unix

package unpack

import "errors"

func freeBytes(string) (uint64, error) {
	return 0, errors.ErrUnsupported
}
