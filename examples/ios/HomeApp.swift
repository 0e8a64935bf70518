// Shows the intent as you type. See ../README.md.
import SwiftUI

@main
struct HomeApp: App {
    private let model = try! HomeModel()
    @State private var text = ""

    var body: some Scene {
        WindowGroup {
            Form {
                TextField("Say something", text: $text)
                Text(verbatim: (try? model.predict(text).intent) ?? "No intent fits")
            }
        }
    }
}
