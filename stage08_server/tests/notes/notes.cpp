// The whole server, and one more feature: each user's private notes, at /notes.
#include "notes_pages.h"
#include "server/web_server.h"
#include "sqlpool/migrate.h"

using namespace web;

Response ShowNotes(App& app, const Request& request) {
  const User& user = request.Attached<User>();
  Markup items = "";
  for (const SqlRow& row : app.sql().Acquire()->Query(
           "SELECT text FROM notes WHERE owner = ? ORDER BY id", {user.folder})) {
    items.Append(Markup::Fill(notes_pages::kNoteHtml, {{"text", row[0]}}));
  }
  return app.layout().Page("Notes",
                           Markup::Fill(notes_pages::kNotesHtml, {{"items", items}}));
}

Response SaveNote(App& app, const Request& request) {
  app.sql().Acquire()->Execute(
      "INSERT INTO notes (owner, text) VALUES (?, ?)",
      {request.Attached<User>().folder, request.ReadForm()["text"]});
  return Response::Redirect(303, "/notes");
}

void AddNotes(App& app) {
  Migrate(app.sql(), "notes",
          {"CREATE TABLE notes (id SERIAL PRIMARY KEY, owner CHAR(32), text BLOB)"});
  app.layout().AddLink("/notes", "Notes", "Short notes that only you can read.");

  const auto show = [&app](const Request& request) { return ShowNotes(app, request); };
  const auto save = [&app](const Request& request) { return SaveNote(app, request); };
  app.RequireLogin(app.AddSqlRoute("GET", "/notes", show));
  app.RequireLogin(app.AddSqlRoute("POST", "/notes", save)).LimitBody(4096);
}

int main(int argc, char** argv) { return RunServer(argc, argv, {AddNotes}); }
