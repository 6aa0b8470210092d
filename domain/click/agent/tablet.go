package agent

// AsTablet returns the tablet that sends the same header as this desktop, if there is one. An iPad says that it is
// a Mac, and Chrome on a large Android tablet that it runs on Linux. Only a script in the page can tell them apart.
func (a Agent) AsTablet() (tablet Agent, possible bool) {
	switch {
	case a.MacSafari:
		a.Platform, a.OS, a.IPad = IOS, "iOS", true
		return a, true
	case a.Platform == Desktop && a.OS == "Linux" && a.Browser != "Firefox" && !a.NotBrowser:
		a.Platform, a.OS = Android, "Android"
		return a, true
	}
	return a, false
}
