package templates

import "embed"

// Dashboard holds one file for each screen, and in parts/ what they share.
//
//go:embed dashboard
var Dashboard embed.FS

// Assets holds the dashboard's styles, scripts and icons.
//
//go:embed assets
var Assets embed.FS
