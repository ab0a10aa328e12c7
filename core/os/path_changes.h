// Makes, renames and deletes files and folders. Each function leaves errno set if it returns false.
#pragma once

#include <string>

namespace symdb {

bool MakeFolder(const std::string& path);  // Fails if it is there.
// With those above it, as far as they are missing.
bool MakeFolders(const std::string& path);
// Only this user can enter it. Gives its path, or empty text.
std::string MakePrivateFolderIn(const std::string& parent);

bool MakeHardLink(const std::string& original, const std::string& path);
bool MakeLink(const std::string& target, const std::string& path);
// With its permissions and the time of its last change. Fails if `copy` is there.
bool MakeCopy(const std::string& original, const std::string& copy);
// It takes the place of any file at `to`, in one step.
bool RenamePath(const std::string& from, const std::string& to);

bool RemoveFile(const std::string& path);  // Or a link.
bool RemoveEmptyFolder(const std::string& path);
// As much as it can, even if some folders are read-only. It follows no link.
void RemoveTree(const std::string& path);

// Sets the time of its last change to now.
void Touch(const std::string& path);

// On Windows these do nothing, since a file inherits who may use it from its folder.
// Gives `path` the permissions of `folder`. A file does not get those to be run.
void TakePermissionsOfFolder(const std::string& folder, const std::string& path);
void LetOwnerChangeFolder(const std::string& folder);

}  // namespace symdb
