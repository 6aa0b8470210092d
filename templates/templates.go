// Package templates holds the pages, styles and scripts, embedded in the binary.
package templates

import "embed"

// Visitor holds the pages that a short link can answer with, and their words in each language.
//
//go:embed visitor/*.html visitor/words/*.json
var Visitor embed.FS

// VisitorStyle is inlined in each of them.
//
//go:embed visitor/style.css
var VisitorStyle string

// VisitorScript is inlined in those that need a script.
//
//go:embed visitor/script.js
var VisitorScript string

// TrackScript keeps a click's id on a shop's own site.
//
//go:embed visitor/track.js
var TrackScript string

// Dashboard holds one file for each screen, and in parts/ what they share.
//
//go:embed dashboard
var Dashboard embed.FS

// Assets holds the dashboard's styles, scripts and icons.
//
//go:embed assets
var Assets embed.FS
