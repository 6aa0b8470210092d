package browser

// Device is what Chromium poses as. The engine stays Chromium's, so a test
// shows what a page does with these facts, not what the real browser would do.
type Device struct {
	UserAgent     string
	Platform      string // navigator.platform
	Width, Height int64
	TouchPoints   int64
	Mobile        bool // honours the viewport tag
}

const macSafariAgent = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Safari/605.1.15"

const linuxChromeAgent = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"

// The devices that links tell apart. Phone is Safari on an iPhone, and IPad
// says that it is a Mac, as real ones do.
var (
	Desktop = Device{
		UserAgent: "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
		Platform:  "Win32", Width: 1280, Height: 800,
	}
	Phone = Device{
		UserAgent: "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1",
		Platform:  "iPhone", Width: 375, Height: 667, TouchPoints: 5, Mobile: true,
	}
	AndroidChrome = Device{
		UserAgent: "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36",
		Platform:  "Linux armv81", Width: 412, Height: 915, TouchPoints: 5, Mobile: true,
	}
	SamsungInternet = AndroidChrome.WithUserAgent(
		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) SamsungBrowser/28.0 Chrome/130.0.0.0 Mobile Safari/537.36")
	IPad          = Device{UserAgent: macSafariAgent, Platform: "MacIntel", Width: 820, Height: 1180, TouchPoints: 5, Mobile: true}
	AndroidTablet = Device{UserAgent: linuxChromeAgent, Platform: "Linux armv81", Width: 1280, Height: 800, TouchPoints: 5, Mobile: true}
	LinuxChrome   = Device{UserAgent: linuxChromeAgent, Platform: "Linux x86_64", Width: 1280, Height: 800}
	MacSafari     = Device{UserAgent: macSafariAgent, Platform: "MacIntel", Width: 1280, Height: 800}
)

// WithUserAgent is the same screen under another name.
func (d Device) WithUserAgent(userAgent string) Device {
	d.UserAgent = userAgent
	return d
}
