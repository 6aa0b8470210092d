package click

// device is a visitor that the tester simulates.
type device struct {
	name, userAgent string
	// marker is the deviceMarker that the device's browser would send, if it is no Mac's.
	marker string
}

const (
	iPhoneWebKit = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	macSafari    = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Safari/605.1.15"
	androidBlink = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
)

var standardDevices = []device{
	{name: "iPhone", userAgent: iPhoneWebKit + "Version/18.5 Mobile/15E148 Safari/604.1"},
	{name: "iPad", userAgent: macSafari, marker: deviceIPad},
	{name: "Android, Chrome", userAgent: androidBlink + "Chrome/138.0.0.0 Mobile Safari/537.36"},
	{name: "Android, Samsung Internet", userAgent: androidBlink + "SamsungBrowser/28.0 Chrome/130.0.0.0 Mobile Safari/537.36"},
	{name: "Instagram on iPhone", userAgent: iPhoneWebKit + "Mobile/15E148 Instagram 387.0.0.28.75 (iPhone16,1; iOS 18_5; en_US)"},
	{name: "KakaoTalk on Android", userAgent: "Mozilla/5.0 (Linux; Android 15; SM-S928N; wv) AppleWebKit/537.36 (KHTML, like Gecko) " +
		"Version/4.0 Chrome/138.0.0.0 Mobile Safari/537.36 KAKAOTALK/25.5.2 (INAPP)"},
	{name: "Desktop", userAgent: "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/138.0.0.0 Safari/537.36"},
	{name: "Chat crawler", userAgent: "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"},
	{name: "Search crawler", userAgent: "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"},
}
