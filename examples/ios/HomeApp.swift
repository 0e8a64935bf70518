// Shows the intent as you type. See ../README.md.
import HomeModel
import SwiftUI

@main
struct HomeApp: App {
    @State private var text = ""

    var body: some Scene {
        WindowGroup {
            Form {
                TextField("Say something", text: $text)
                Text(verbatim: HomeModel.predict(text).intent ?? "No intent fits")
            }
        }
    }
}
