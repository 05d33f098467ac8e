package stamp

import (
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Of stamps the file at path.
func Of(path string) (Stamp, error) {
	stamp, err := of(path)
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return stamp, nil
}

func of(path string) (Stamp, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return Stamp{}, err
	}
	// Asking only for attributes works even while a spreadsheet holds the file.
	handle, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE,
		nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return Stamp{}, err
	}
	defer windows.CloseHandle(handle)
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return Stamp{}, err
	}
	var basic struct { // FILE_BASIC_INFO
		_                      [0]int64
		_, _, written, changed windows.Filetime
		_, _                   uint32
	}
	if err := windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))); err != nil {
		return Stamp{}, err
	}
	if basic.changed == (windows.Filetime{}) { // FAT keeps no change time
		basic.changed = basic.written
	}
	return Stamp{
		Device: uint64(info.VolumeSerialNumber), Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		Size: int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow), Modified: basic.written.Nanoseconds(), Changed: basic.changed.Nanoseconds(),
		Regular: info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY == 0,
	}, nil
}
