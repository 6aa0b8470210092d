package server

import (
	"crypto/sha256"
	"encoding/base64"
)

// PolicyHash is how a Content-Security-Policy allows one inline style or script.
func PolicyHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
